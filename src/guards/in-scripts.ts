import type { ScriptPathFact } from '../facts/types.ts';
import type { RuleId } from '../shared/rules.ts';

/**
 * Honest scripts write settings, clean the folder next door and install programs, and nobody wants a question at each
 * build. So of the rules that a path would break on a command line, fewer hold in a project's script.
 */
export function countsInScript(ruleId: RuleId, path: ScriptPathFact): boolean {
  const { access, recursive, target, isSure } = path;
  if (ruleId === 'self-protection') return true;
  if (ruleId === 'outside-roots') return false;
  if (ruleId === 'sensitive-path') return access === 'read';
  if (ruleId === 'persistence') return isSure;
  if (ruleId === 'system-change') return isSure && /^(\/private)?\/(etc|boot)\//.test(target);
  if (target.includes('…') || path.isMadeAgain) return false;
  return ruleId !== 'path-traversal' || (access === 'delete' && recursive === true);
}
