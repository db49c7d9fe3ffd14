import type { CommandFact, DeedKind, FactFinding, Facts, PathFact, Surroundings } from '../facts/types.ts';
import { holdsMask } from '../secrets/mask.ts';
import { once } from '../shared/once.ts';
import { findingOf, type RuleId } from '../shared/rules.ts';
import type { Category } from '../shared/types.ts';
import { reachOf } from './addresses.ts';
import { HookGuard } from './hooks.ts';
import { countsInScript } from './in-scripts.ts';
import { ProjectFiles } from './looking/project-files.ts';
import { Searches } from './looking/searches.ts';
import { deletesOrdinaryFolder, rulesForPath } from './path-rules.ts';
import type { OwnFiles } from './places.ts';

const DEED_RULES: Readonly<Record<DeedKind, RuleId>> = {
  'erase-disk': 'destructive-shell',
  'halt-system': 'system-change',
  'alter-system': 'system-change',
  persist: 'persistence',
  'run-download': 'remote-code',
  'run-decoded': 'remote-code',
  'reverse-shell': 'remote-code',
  'send-environment': 'environment-upload',
  'rewrite-history': 'git-destructive',
  'destroy-resource': 'resource-destructive',
  publish: 'publish',
  'deploy-production': 'production-deploy',
  'move-money': 'payment',
  'make-public': 'make-public',
  'kill-broadly': 'broad-kill',
  'destructive-tool': 'destructive-tool',
  elevate: 'privilege-elevation',
  'change-portcullis': 'self-protection',
  'undo-call': 'unsaved-loss',
  unresolved: 'unresolved-command',
  'unresolved-destructive': 'unresolved-destructive',
  'past-limit': 'past-limit',
};
const STORES_TEXT: readonly Category[] = ['write', 'exec', 'mcp-dangerous'];
const HERE_DOCUMENT = /(?:^|\n)(?![ \t]*#)[^\n]*<</;
const SEARCH_COMMAND = /^(\S*\/)?([ef]?grep|rg|ag|ack|git (grep|log)|findstr|select-string)\s/i;

/** Runs every built-in rule. What follows from a finding is the verdict's business. */
export function runGuards(facts: Facts, surroundings: Surroundings, own: OwnFiles): FactFinding[] {
  const findings: FactFinding[] = [];
  const report = (ruleId: RuleId, evidence: string, about: Partial<Facts>, commandIndex?: number, isMild?: boolean) => {
    const command = facts.commands[commandIndex ?? -1];
    const finding = findingOf(ruleId, evidence, isMild);
    findings.push({ ...finding, about: command ? { ...about, commands: [command] } : about });
  };
  const hooks = new HookGuard(facts, surroundings, own);
  const files = once(() => new ProjectFiles(facts, surroundings));
  const searches = once(() => new Searches(surroundings));
  const isHarmless = (path: PathFact): boolean => files().isHarmless(path) || searches().spares(path);
  const isMild = (ruleId: RuleId, path: PathFact): boolean =>
    ruleId === 'destructive-shell' && deletesOrdinaryFolder(path, surroundings);
  for (const path of facts.paths) {
    const ruleIds = rulesForPath(path, surroundings, own, isHarmless);
    for (const file of path.search && !ruleIds.includes('sensitive-path') ? searches().exposedBy(path) : []) {
      report('sensitive-path', `${file.written}, of which the search would print a secret line`, { paths: [file] });
    }
    const aboutHooks = hooks.ruleFor(path);
    if (aboutHooks && !ruleIds.includes(aboutHooks)) ruleIds.push(aboutHooks);
    for (const ruleId of ruleIds) report(ruleId, path.written, { paths: [path] }, undefined, isMild(ruleId, path));
  }
  for (const path of facts.scriptPaths) {
    for (const ruleId of new Set([...rulesForPath(path, surroundings, own, isHarmless), hooks.ruleFor(path)])) {
      if (ruleId && countsInScript(ruleId, path))
        report(ruleId, path.evidence, { paths: [path] }, path.commandIndex, isMild(ruleId, path));
    }
  }
  for (const url of facts.urls) {
    const reaches = [reachOf(url.host), url.otherHost && reachOf(url.otherHost)];
    if (reaches.includes('metadata')) report('metadata-endpoint', url.written, { urls: [url] });
    else if (reaches.includes('private')) report('private-network', url.written, { urls: [url] });
  }
  for (const statement of facts.sql) {
    const { text, destroys, commandIndex } = statement;
    if (destroys) report('sql-destructive', text, { sql: [statement] }, commandIndex);
    if (holdsMask(text) && !/^select\b/i.test(text)) report('masked-secret', text, { sql: [statement] }, commandIndex);
  }
  for (const deed of facts.deeds) {
    // An installer comes from a web address that the person can see in the question.
    const isInstaller = deed.kind === 'run-download' && facts.urls.some(({ href }) => href.startsWith('http'));
    report(DEED_RULES[deed.kind], deed.evidence, { deeds: [deed] }, deed.commandIndex, isInstaller);
  }
  for (const command of facts.commands) {
    if (carriesMask(command)) report('masked-secret', command.text, { commands: [command] });
  }
  const stores = !facts.categories.includes('read') && facts.categories.some((name) => STORES_TEXT.includes(name));
  for (const text of stores ? facts.contents : []) {
    if (holdsMask(text)) report('masked-secret', text.split('\n').find(holdsMask) ?? text, { contents: [text] });
  }
  return findings;
}

function carriesMask({ text, segments }: CommandFact): boolean {
  if (!holdsMask(text)) return false;
  const holders = segments.filter(({ spellings }) => spellings.some(holdsMask));
  const isSearch = ({ spellings, unwrapped }: CommandFact['segments'][number]): boolean =>
    [...spellings, ...unwrapped].some((spelling) => SEARCH_COMMAND.test(spelling));
  // A here-document belongs to no segment.
  return HERE_DOCUMENT.test(text) || holders.length === 0 || !holders.every(isSearch);
}
