import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { World } from '../support/world.ts';

test.each([
  [['log', 'verfy'], 'log: unknown command "verfy". Did you mean "verify"?'],
  [['pins', 'list-them'], 'pins: unknown command "list-them". Use one of: diff, accept, reject, reset.'],
  [['taint', 'clear', 'now'], "too many arguments for 'clear'"],
  [['wrap', '--mode', 'protct', 'server'], `argument 'protct' is invalid. Did you mean "protect"?`],
  [['check'], "missing required argument 'tool'"],
])('%j says what is wrong, under our name', async (words, message) => {
  const { status, stdout, stderr } = await new World().run(words);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/^portcullis: /);
  expect(stderr).toContain(message);
});

test('help describes every command, argument and flag that it shows', () => {
  const undescribed = (command) => [
    ...[...command.registeredArguments, ...command.createHelp().visibleOptions(command)]
      .filter(({ description }) => !description)
      .map((part) => `${command.name()} ${part.name()}`),
    ...(command.description() ? [] : [command.name()]),
    ...command.createHelp().visibleCommands(command).flatMap(undescribed),
  ];
  expect(undescribed(buildProgram()).filter((name) => !name.startsWith('help'))).toEqual([]);
});

test('check says why a call that the policy sends to the judge is allowed', async () => {
  const { stdout } = await new World().run(['check', 'write_file', '{"path":"a"}']);
  expect(stdout).toMatch(/^allowed[\s\S]*No judge provider is named/);
});
