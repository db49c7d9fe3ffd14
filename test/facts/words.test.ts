import { expect, it } from 'vitest';
import { fitsName } from '../../src/facts/words.ts';
import { PathTable } from '../../src/guards/path-table.ts';

it.each([
  ['old name', true],
  ['name', false],
  ['old name list', false],
  ['path', true],
  ['my file path', true],
  ['path list', false],
  ['skip', true],
  ['skip these too', true],
  ['do skip', false],
  ['pat', false],
  ['', false],
])('tells whether the name "%s" has a shape', (name, expected) => {
  expect(fitsName(name.split(' ').filter(Boolean), 'old|new name, ... path,\n  skip ...')).toBe(expected);
});

const TABLE = new PathTable(`
  /etc/cron*, *:/program files, ~/.profile,
  .tool*/auth.json`);

it.each([
  ['/etc/crontab', true, true],
  ['/etc/cron.d/job', true, false],
  ['/app/etc/crontab', false, false],
  ['/etc', false, false],
  ['c:/program files/a', true, false],
  ['/c:/program files', false, false],
  ['~/.profile', true, true],
  ['~/app/.profile', false, false],
  ['/a/.tool-work/auth.json', true, true],
  ['/a/.tool/b/auth.json', false, false],
  ['/a/my.tool/auth.json', false, false],
])('finds %s in a table of paths', (path, isHeld, isNamed) => {
  expect([TABLE.holds(path), TABLE.names(path)]).toEqual([isHeld, isNamed]);
});
