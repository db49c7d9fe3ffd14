import type { Assignment } from 'unbash';
import { wordSet } from '../../shared/words.ts';
import { expandHome } from '../paths.ts';
import { type Expander, QUOTES_TILDE } from './expand.ts';
import type { Setting } from './invocation.ts';
import { asWord, EMPTY, join, withText } from './value.ts';

/** Variables whose value the shell or another program will run. */
const HOLDS_COMMAND = wordSet(`
  PROMPT_COMMAND GIT_SSH_COMMAND GIT_EXTERNAL_DIFF VISUAL PAGER GIT_PAGER MANPAGER EDITOR GIT_EDITOR
  GIT_SEQUENCE_EDITOR`);

export function assign(
  { name, value, append, index }: Assignment,
  expander: Expander,
  { shell, report, scope }: Setting,
): void {
  if (index) expander.visit(index);
  const earlier = append || index ? (scope.assigned(name)?.[0] ?? [scope.inherited(name)]) : [];
  report.spend('work', earlier.length);
  if (value.type === 'ArrayValue') {
    scope.set(name, [...earlier, ...value.elements.flatMap((word) => expander.fields(word))]);
    return;
  }
  let assigned = expander.whole(value);
  if (value.text.startsWith('~') && !scope.elsewhere) {
    assigned = withText(assigned, expandHome(assigned.text, report.surroundings.home));
  }
  if (HOLDS_COMMAND.has(name) && assigned.text.includes(' ')) shell.script(assigned.text, scope.child(), EMPTY);
  scope.set(
    name,
    index
      ? [...earlier, assigned]
      : [asWord(join([...earlier, assigned], ''), earlier.length === 0 && QUOTES_TILDE.test(value.text))],
  );
}
