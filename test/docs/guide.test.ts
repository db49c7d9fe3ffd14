// UPDATE_DOCS=1 writes what the commands print into the pages. Read the diff: the prose around it may be outdated too.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { CHECKOUT } from '../support/world.ts';
import { read } from './pages.ts';
import { Stage } from './stage.ts';
import { play, reconcile } from './transcript.ts';

const PAGES = ['README.md', ...readdirSync(join(CHECKOUT, 'docs/guide')).map((name) => `docs/guide/${name}`)];

test.concurrent.for(PAGES)('the commands of %s print what it shows', async (page, context) => {
  const stage = new Stage(context);
  await stage.open();
  const played = await play(read(page), stage);
  await stage.close();
  if (process.env.UPDATE_DOCS) writeFileSync(join(CHECKOUT, page), played);
  context.expect(read(page), 'UPDATE_DOCS=1 rewrites the output').toBe(played);
});

test.for([
  ['a\n...\nd\n', 'a\nb\nc\nd\n', true],
  ['a\n...\nd\n', 'a\nd\n', false],
  ['a\n...\n', 'b\na\nc\n', false],
  ['a.c\n', 'abc\n', false],
  ['a\n', 'a\nb\n', false],
  ['', 'a\n', false],
])('a page that shows %j, where %j is printed, is true: %s', ([written, output, isTrue], { expect }) => {
  expect(reconcile(written, output)).toBe(isTrue ? written : output);
});
