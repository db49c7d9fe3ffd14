// A folder of src/ imports only from lower layers, and no files import each other in a circle. docs/architecture.md says why.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';

const LAYERS = [
  ['shared'],
  ['wire', 'secrets', 'store'],
  ['facts', 'clients'],
  ['policy', 'guards', 'pins', 'taint', 'judge', 'approval', 'sandbox', 'undo', 'audit', 'transport'],
  ['engine'],
  ['gate'],
  ['proxy', 'hooks', 'dashboard'],
  ['cli'],
];
const source = process.argv[2] ?? 'src';
const layerOf = (folder) => LAYERS.findIndex((folders) => folders.includes(folder));

/** Imports of types and those that load on demand count too: a reader has to follow them all the same. */
const imports = new Map(
  readdirSync(source, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => {
      const found = readFileSync(join(source, file), 'utf8').matchAll(/\b(?:from |import[( ])'(\.[^']+\.tsx?)'/g);
      return [file, [...new Set([...found].map(([, specifier]) => join(file, '..', specifier)))]];
    }),
);

const problems = [...imports].flatMap(([file, targets]) => {
  const [folder] = file.split(sep);
  if (layerOf(folder) === -1) return [`${file} is in no layer`];
  return targets
    .map((target) => target.split(sep)[0])
    .filter((target) => target !== folder && layerOf(target) >= layerOf(folder))
    .map((target) => `${file} imports from ${target}/, which is not below it`);
});

const visited = new Set();
function findCircles(file, path) {
  if (path.includes(file)) problems.push(`a circle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const target of imports.get(file) ?? []) findCircles(target, [...path, file]);
}
for (const file of imports.keys()) findCircles(file, []);

console.log(problems.join('\n') || 'Every import goes to a lower layer, and none goes in a circle.');
process.exitCode = problems.length > 0 ? 1 : 0;
