import { posix } from 'node:path';
import { wordSet } from '../shared/words.ts';
import { type Bytes, below } from './bytes.ts';
import { glanceAt } from './disk.ts';

const NAMES = wordSet(`
  node_modules bower_components dist build out target obj coverage htmlcov _build _site DerivedData Pods vendor
  __pycache__ venv .venv .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache .nyc_output .next .nuxt .output .turbo
  .svelte-kit .parcel-cache .vite .angular .dart_tool .gradle .build .cache .pnpm-store .zig-cache zig-out
  storybook-static`);
/** What the tools that fill such a folder leave in it, or need beside it. */
const PROOFS = ['CACHEDIR.TAG', 'pyvenv.cfg', '.package-lock.json', '.modules.yaml', '.yarn-state.yml'];

export function hasBuildName(path: Bytes): boolean {
  return NAMES.has(posix.basename(path));
}

/** A name alone is not enough: git has to ignore the folder, or outside git its maker has to have marked it. */
export function isBuildFolder(path: Bytes, standing: 'ignored' | 'outside git' | 'in git'): boolean {
  if (standing === 'in git' || !hasBuildName(path)) return false;
  if (standing === 'ignored' || PROOFS.some((name) => glanceAt(below(path, name)))) return true;
  return path.endsWith('/node_modules') && glanceAt(below(posix.dirname(path), 'package.json')) !== undefined;
}
