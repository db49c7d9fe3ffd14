import type { ToolUse } from '../clients/dialects/dialect.ts';
import { readBuiltInCall } from '../facts/builtin-tools.ts';
import { UserError } from '../shared/errors.ts';
import { at, isObject, stringsIn } from '../shared/json.ts';

/** The plain tools that can do nothing unless a text says on what. */
const NEEDS_TEXT = ['run_command', 'run_powershell', 'read_file', 'write_file', 'edit_file', 'apply_patch', 'fetch'];

export class UnreadableEvent extends UserError {}

/** Arguments of a shape that no rule reads would pass as harmless, as after a client has changed how it sends them. */
export function requireReadable({ name, input }: ToolUse): void {
  const plain = readBuiltInCall(name, input);
  if (!plain || !NEEDS_TEXT.includes(plain.name)) return;
  const command = [at(plain.arguments, 'command') ?? ''].flat();
  const isReadable =
    isObject(plain.arguments) &&
    stringsIn(plain.arguments).length > 0 &&
    command.every((word) => typeof word === 'string');
  if (!isReadable) throw new UnreadableEvent(`the arguments of ${name} are not in a form that it knows.`);
}
