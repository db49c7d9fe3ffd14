import { runInNewContext } from 'node:vm';
import { parseAst } from 'rolldown/parseAst';
import { expect, it } from 'vitest';
import { firstUse } from '../../scripts/build/first-use.mjs';

/** What a script gives, and what it made on the way. */
function run(code) {
  const made = [];
  const make = (name) => made.push(name) && { name, Kind: class {} };
  return { result: JSON.stringify(runInNewContext(code, { make })), made };
}
const putOff = (code) => firstUse.renderChunk.call({ parse: parseAst }, code);

it('makes a constant once, and only if it is used', () => {
  const code = "const É = make('é'); const B = make('b'); const unused = () => B; [É.name, É === É]";
  expect(run(putOff(code))).toEqual({ result: '["é",true]', made: ['é'] });
});

it.each([
  "const A = make('a'); ({ A, A2: A, [A.name]: { A: 1 }.A })",
  "const A = make('a'); new A.Kind() instanceof A.Kind",
  "const A = make('a'); const B = [A]; B[0].name = 'b'; A.name",
  "const A = make('a'); const inner = (A) => A; [inner(1), A]",
  "const A = make('a'); const inner = ({ key: [A = 2] }) => A; [inner({ key: [] }), A]",
  "const A = make('a'); const inner = ({ [A.name]: value = A }) => value; inner({})",
  "const A = make('a'); let found; try { throw 1 } catch (A) { found = A } [found, A]",
  "let A = make('a'); A = make('b'); A",
  "let A = make('a'); for (A of [1]); A",
  "const effect = make('a'); 1",
  'const A = /a/g; [A.test("a"), A.test("a")]',
  'const A = make("a").name + "b"; `${A}`.length',
])('keeps the meaning of %s', (code) => {
  expect(run(putOff(code))).toEqual(run(code));
});
