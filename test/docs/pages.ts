import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../support/world.ts';

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

export const PAGES = [...readdirSync(CHECKOUT), ...filesBelow('docs')].filter((path) => path.endsWith('.md'));

export function filesBelow(folder) {
  return readdirSync(join(CHECKOUT, folder), { recursive: true }).map((name) => join(folder, name));
}

export function read(path) {
  return readFileSync(join(CHECKOUT, path), 'utf8');
}

export function blocksOf(page) {
  return [...read(page).matchAll(FENCED)].map(([, language, text]) => ({ language, text }));
}

export function proseOf(page) {
  return read(page).replace(FENCED, '');
}
