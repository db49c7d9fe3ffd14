import { deepStrictEqual, ok } from 'node:assert/strict';
import fc from 'fast-check';
import { findSecrets } from '../../src/secrets/find.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { COMMANDS, TEXTS } from '../secrets/forms.ts';
import { HARMLESS, made, PLACES, TOKENS } from '../secrets/samples.ts';
import { fuzz } from './fuzz.ts';
import { mutated, oneOf, spelled, stretched, words } from './mutate.ts';

const KNOWN = `Zq9${made(41)}`;
const redactor = new Redactor([KNOWN]);
const SAMPLES = [
  ...TOKENS.map(([, token]) => token),
  ...PLACES.map(([, place]) => place.replace('@@', made(30))),
  ...HARMLESS,
  ...COMMANDS,
  ...TEXTS,
];
const SIGNS = words(
  String.raw`" ' \ \" \n { } [ ] = : , ; @ :// $( < > - -- token= password: Bearer -----BEGIN [REDACTED:`,
);
const damaged = mutated(oneOf(SAMPLES), SIGNS);
const texts = fc.oneof({ weight: 40, arbitrary: damaged }, stretched(damaged));
const keys = oneOf(words('a text password token name value command args env data __proto__'));
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    damaged,
    oneOf([null, 1234, 'password', 'mysql', '--token']),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
    tie('value').map((value) => JSON.stringify(value)),
  ),
}));
const planted = oneOf([KNOWN, ...TOKENS.flatMap(([kind, token]) => (kind === 'private-key' ? [] : token))]);
const shapeOf = (json) => JSON.parse(json, (_, value) => (typeof value === 'string' ? '' : value));

fuzz({
  'any text gives ordered spans, and an excerpt within its limit': [
    texts,
    fc.integer({ min: 1, max: 300 }),
    (text, limit) => {
      let position = 0;
      for (const { start, end } of findSecrets(text)) {
        ok(position <= start && start < end && end <= text.length);
        position = end;
      }
      ok(redactor.text(text, limit).text.length <= limit);
    },
  ],
  'a reply keeps its shape, and a record is valid JSON of about its limit': [
    spelled(values),
    fc.nat(2000),
    (json, limit) => {
      deepStrictEqual(shapeOf(redactor.maskJsonText(json) ?? json), shapeOf(json));
      const { text } = redactor.json(JSON.parse(json), limit);
      JSON.parse(text);
      ok(text.length <= limit + 100, `${text.length} characters`);
    },
  ],
  'a planted secret is gone, whatever stands around it': [
    fc.tuple(damaged, oneOf([' ', '\n']), planted, oneOf([' ', '\n']), damaged),
    keys,
    (parts, key) => {
      const text = parts.join('');
      const [, , secret] = parts;
      const reply = JSON.stringify({ [key]: text });
      const outputs = [
        redactor.text(text).text,
        redactor.json({ [key]: text }, 9000).text,
        redactor.maskJsonText(reply),
      ];
      const copies = (output) => output.split(secret.slice(-16)).length - 1;
      // Its neighbours may be damaged copies of it.
      for (const output of outputs) ok(copies(output ?? reply) < copies(text), output ?? reply);
    },
  ],
});
