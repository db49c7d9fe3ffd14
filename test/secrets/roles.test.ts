import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findSecrets } from '../../src/secrets/find.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { ARGUMENTS, COMMANDS, LOOK_ALIKES, TEXTS } from './forms.ts';

const PASSWORD = 'plum-Otter7';
const redactor = new Redactor();
const filled = (form, password = PASSWORD) => form.replaceAll('@@', () => password);
const unmasked = (text) => text.replace(/\[REDACTED:[a-z-]+\]/g, '@@');

it.each([...COMMANDS, ...TEXTS])('masks the password and nothing else in %j', (form) => {
  const once = redactor.text(filled(form)).text;
  expect(unmasked(once)).toBe(form);
  expect(redactor.text(once).text).toBe(once);
});

it.each(ARGUMENTS.map((form) => JSON.stringify(form)))('masks the password and nothing else in %s', (form) => {
  expect(unmasked(redactor.json(JSON.parse(filled(form)), 2000).text)).toBe(form);
});

it.each(COMMANDS.filter((form) => form.includes("'@@'") && !form.includes('"')))(
  'takes the whole of a quoted password in %j',
  (form) => {
    for (const password of ['swordfish', 'two words', 'a$b;c|d&e#(f', 'Grüße雪']) {
      expect(unmasked(redactor.text(filled(form, password)).text)).toBe(form);
    }
  },
);

it.each(LOOK_ALIKES.map((form) => JSON.stringify(form)))('leaves %s readable', (form) => {
  expect(redactor.json(JSON.parse(form), 2000)).toEqual({ text: form, redacted: false, truncated: false });
});

it('leaves no start of a password, wherever a command is cut', () => {
  const property = fc.property(fc.constantFrom(...COMMANDS, ...TEXTS), fc.nat(12), (form, kept) => {
    const text = `${filled(form, 'Qz7-otter')}\n${'ls\n'.repeat(400)}`;
    expect(redactor.text(text, form.indexOf('@@') + kept).text).not.toContain('Qz');
  });
  fc.assert(property, { seed: 20, numRuns: 500 });
});

it('finds a connection string in a reply too', () => {
  for (const form of ['app:@@@tcp(db.test)/shop', 'jdbc:oracle:thin:app/@@@db.test']) {
    const start = form.indexOf('@@');
    expect(findSecrets(filled(form))).toEqual([{ start, end: start + PASSWORD.length, kind: 'url-password' }]);
  }
});

it("knows a call's secrets for that call alone", () => {
  const own = new Redactor(['known-value']);
  const call = own.forCall({ command: `echo ${PASSWORD} | sudo -S ls`, password: 'secret' }, 2000);
  expect(unmasked(call.text(`${PASSWORD} known-value secret`).text)).toBe('@@ @@ secret');
  expect(own.text(PASSWORD).text).toBe(PASSWORD);
});
