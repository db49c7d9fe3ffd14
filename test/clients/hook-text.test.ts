import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readInstalled } from '../../src/clients/hooks/installed.ts';
import { launchIn, lineOf, startsOurHook } from '../../src/clients/hooks/line.ts';
import { tracesOf, withHook, withoutHook } from '../../src/clients/hooks/settings-edits.ts';
import { HOOK_CLIENTS } from '../../src/clients/hooks/table.ts';

const SEEDED = { seed: 7, numRuns: 400 };
const LAUNCH = { userHome: '/u', launcher: ['/node', '/portcullis.js'], home: '/h', mode: undefined };

/** A container with any spacing, comments and trailing comma. */
function laidOut([open, close], members) {
  const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\n\t', '\n\n    ', ' // a, b\n  ', ' /* c, */ ');
  return fc
    .tuple(members, gap, gap, fc.boolean())
    .map(
      ([texts, lead, tail, trails]) =>
        `${open}${texts.map((text) => lead + text).join(',')}${trails && texts.length > 0 ? ',' : ''}${tail}${close}`,
    );
}

function settingsText({ events }) {
  const list = laidOut('[]', fc.subarray(['{"hooks": [{"command": "a"}]}', '{ "command": "b" }']));
  const named = (names, value) =>
    fc
      .tuple(fc.shuffledSubarray(names), value, value)
      .map(([keys, ...values]) => keys.map((key, index) => `"${key}": ${values[index % 2]}`));
  const hooks = laidOut('{}', named([...Object.keys(events), 'Stop'], list));
  const members = hooks.chain((text) => fc.shuffledSubarray([`"hooks": ${text}`, '"version": 1', '"é": {}']));
  const whole = fc.oneof(
    { arbitrary: laidOut('{}', members), weight: 9 },
    { arbitrary: fc.constantFrom('', '\n', '// Mine'), weight: 1 },
  );
  return fc.tuple(whole, fc.constantFrom('\n', '\r\n')).map(([text, lineBreak]) => text.replaceAll('\n', lineBreak));
}

test.each(HOOK_CLIENTS.filter(({ settings }) => settings))(
  '$id: any layout takes the hook once, and comes back',
  (client) => {
    const { settings, id } = client;
    const place = { id, path: '/settings.json', platform: process.platform };
    const property = fc.property(settingsText(settings), (text) => {
      const hooked = withHook(text, settings, place, LAUNCH);
      expect(readInstalled(client, place.path, hooked)).toMatchObject({ isIntact: true, launch: LAUNCH });
      expect(withHook(hooked, settings, place, LAUNCH)).toBe(hooked);
      expect(withoutHook(hooked, settings, place, tracesOf(text, settings))).toBe(text);
    });
    fc.assert(property, SEEDED);
  },
);

test.each(['sh', 'powershell', 'powershell-pipe'])('a line for %s gives back any path', (shell) => {
  const path = fc.string({ unit: fc.constantFrom(...`a \\'"’$;|&\n`), minLength: 1 });
  const place = { id: 'codex', path: 'C:\\hooks.json', platform: 'win32' };
  const property = fc.property(path, path, path, (userHome, node, home) => {
    const launch = { userHome, launcher: [node, 'C:\\Team Tools\\portcullis.js'], home, mode: 'strict' };
    expect(launchIn(lineOf(launch, place, shell, true), place, shell)).toEqual(launch);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['portcullis hook codex', true],
  ['A=1 /usr/bin/node "/opt/x/portcullis.js" hook codex --home /h', true],
  ['node "/My Tools/portcullis.js" hook codex || exit 2', true],
  ['portcullis hook cursor', false],
  ['echo portcullis hook codex', false],
  ['portcullis hook codex && lint.sh', false],
  ['not-portcullis hook codex', false],
])('%s is ours: %s', (line, isOurs) => {
  expect(startsOurHook(line, { id: 'codex', path: '', platform: 'linux' }, 'sh')).toBe(isOurs);
});
