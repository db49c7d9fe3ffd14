// What a person feels of Portcullis, each figure beside its aim. docs/figures.md has the method.
//   npm run bench -- [hook] [full] [idle] [memory] [calls] [seatbelt='COMMAND'] [NAME=OTHER/dist/portcullis.js ...]
// With no part named, all run. Another build takes its turns beside this one, and gets a column.
import { resolve } from 'node:path';
import { measureCalls } from './speed/calls.mjs';
import { measureHooks } from './speed/hooks.mjs';
import { measureIdle, measureMemory } from './speed/idle.mjs';
import { here } from './subject.mjs';

/** Each gives rows of `{ name, aim, values }`, with a `[figure, what it was worked out from]` for each build. */
const PARTS = {
  hook: (builds) => measureHooks(builds, false),
  full: (builds) => measureHooks(builds, true),
  idle: measureIdle,
  memory: measureMemory,
  calls: measureCalls,
};

const words = process.argv.slice(2);
const named = words.filter((word) => !word.includes('='));
const unknown = named.find((word) => !Object.hasOwn(PARTS, word));
if (unknown) throw new Error(`there is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}`);
const pairs = words.filter((word) => word.includes('=')).map((word) => word.split(/=(.*)/s));
const { seatbelt, ...others } = Object.fromEntries(pairs);
const builds = [here('../dist/portcullis.js'), ...Object.values(others).map((path) => resolve(path))];

const lines = [['', 'measured', 'aim', '', ...Object.keys(others)]];
for (const part of named.length > 0 ? named : Object.keys(PARTS)) {
  console.error(`Measuring ${part}...`);
  for (const { name, aim, values } of await PARTS[part](builds, seatbelt?.trim().split(/\s+/))) {
    const [own, ...rest] = values.map(shown);
    const [figure] = values[0];
    const isMissed = aim !== undefined && figure !== undefined && !(figure <= aim);
    lines.push([name, own, String(aim ?? ''), isMissed ? 'MISSED' : '', ...rest]);
  }
}
const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
for (const line of lines) {
  const cells = line.map((cell, column) => cell.padEnd(widths[column]));
  console.log(cells.join('  ').trimEnd());
}

function shown([figure, basis]) {
  if (Number.isNaN(figure)) return 'refused';
  const text = figure === undefined ? 'not measured' : String(Number(figure.toPrecision(3)));
  return basis ? `${text} (${basis})` : text;
}
