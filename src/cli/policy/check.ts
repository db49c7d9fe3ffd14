import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { distinct, reasonOf, remedyWithoutRecord } from '../../engine/explain.ts';
import type { Facts } from '../../facts/types.ts';
import { foreseeLosses } from '../../gate/saving.ts';
import { ownerOf } from '../../pins/review.ts';
import { ServerPins } from '../../pins/server-pins.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { isObject } from '../../shared/json.ts';
import { BUILTIN, type Call, type Finding } from '../../shared/types.ts';
import { unlessUnusable } from '../../store/store.ts';
import { measure } from '../../wire/json-text.ts';
import { engineFor } from '../common/engine-setup.ts';
import type { PolicyFlags } from '../common/options.ts';
import { paint, printJson, printRows } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import { givenName, readSettings } from '../common/settings.ts';

const OUTCOMES = {
  allow: ['allowed', 'green'],
  flag: ['flagged', 'yellow'],
  hold: ['held', 'yellow'],
  deny: ['blocked', 'red'],
} as const;
const MAX_FACT_ROWS = 20;

export async function check(target: string, json: string, flags: PolicyFlags & { json?: boolean }): Promise<void> {
  const settings = readSettings(flags);
  const policy = (await policyFor(flags, settings)).initial;
  const [, server, name = target] = /^mcp__(.+?)__(.+)$/.exec(target) ?? /^([^:]+):(.+)$/.exec(target) ?? [];
  const method = name === 'resources/read' || name === 'prompts/get' ? name : 'tools/call';
  const callArguments = parseArguments(json === '-' ? await readAll(process.stdin) : json, policy.limits.depth);
  const call: Call = { method, name, arguments: callArguments };
  const named = server ?? givenName(flags, settings);
  const hasPins = named !== BUILTIN && existsSync(settings.state.path);
  const owner = hasPins ? unlessUnusable(() => ownerOf(settings.state, name, named)) : undefined;
  const engine = engineFor(policy, flags, settings, {
    name: named ?? owner?.name ?? '',
    folders: [],
    pins: owner && new ServerPins(settings.state, owner),
  });
  engine.recallTool(name);
  const { subject, verdict } = engine.assess(call, 'keep', (read, soFar) =>
    foreseeLosses(engine, read, soFar, scratchFolder),
  );

  const seen = new Set<string>();
  const redactor = new Redactor();
  const shown = (text: string): string => redactor.text(text, 300).text;
  const stops = verdict.outcome === 'deny' || verdict.outcome === 'hold';
  const [decision, colour] = OUTCOMES[stops && policy.observes ? 'flag' : verdict.outcome];
  if (stops && !policy.observes) process.exitCode = 2;
  const deciding = distinct(verdict.outcome === 'allow' ? verdict.matched : verdict.demands);
  const reasons = deciding.map((demand) => reasonOf(demand, redactor));
  const isFirst = ({ ruleId, evidence }: Finding): boolean =>
    !seen.has(ruleId + evidence) && !!seen.add(ruleId + evidence);
  const findings = verdict.findings.filter(isFirst).map(({ ruleId, severity, reason, evidence }) => {
    return { ruleId, severity, reason, evidence: shown(evidence) };
  });
  if (flags.json) {
    const ruleIds = deciding.map((demand) => demand.ruleId);
    const { action } = verdict;
    return printJson({
      decision,
      action,
      mode: policy.mode,
      categories: subject.categories,
      ruleIds,
      reasons,
      findings,
    });
  }

  console.log(
    `${paint(colour, decision)} in ${policy.mode} mode${verdict.outcome === 'hold' ? ', until it is cleared' : ''}`,
  );
  const facts = factRows(subject.facts).map(([label, text]) => [label, shown(text)]);
  const lacksJudge = !policy.judge && deciding.some(({ action }) => action === 'judge');
  printRows([
    [
      'tool',
      `${name} (${subject.categories.join(', ') || 'bookkeeping'})${owner ? `, as pinned for ${owner.name}` : ''}`,
    ],
    ...facts.slice(0, MAX_FACT_ROWS),
    ...(facts.length > MAX_FACT_ROWS ? [['', `and ${facts.length - MAX_FACT_ROWS} more`]] : []),
    ...findings
      .slice(0, MAX_FACT_ROWS)
      .map((found) => ['finding', `${found.ruleId} (${found.severity}): ${found.evidence}`]),
    ...verdict.lifted.slice(0, MAX_FACT_ROWS).map((found) => ['lifted', `${found.ruleId}: ${shown(found.evidence)}`]),
    ...deciding.map(({ ruleId, action }, index) => ['rule', `${ruleId} (${action}): ${reasons[index]}`]),
    ...(lacksJudge ? [['note', 'No judge provider is named, so "judge" adds nothing.']] : []),
    ...(stops ? [['remedy', remedyWithoutRecord(verdict.demands, subject, policy, redactor)]] : []),
  ]);
}

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'portcullis-check-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function parseArguments(json: string, maxDepth: number): unknown {
  if (measure(json).depth > maxDepth)
    throw new UserError(`the arguments nest deeper than the limit of ${maxDepth} levels.`);
  try {
    const value: unknown = JSON.parse(json);
    if (isObject(value)) return value;
    throw new Error('it is not an object');
  } catch (error) {
    throw new UserError(`give the arguments as a JSON object, such as '{"path":"README.md"}': ${messageOf(error)}.`);
  }
}

function factRows({ commands, paths, urls, sql, deeds, recipients }: Facts): (readonly [string, string])[] {
  return [
    ...commands.flatMap(({ segments }) => segments.map(({ spellings }) => ['runs', spellings[0] ?? ''] as const)),
    ...paths.map(
      ({ access, sent, target, recursive }) =>
        [sent ? 'sends' : access, recursive ? `${target}, and all below` : target] as const,
    ),
    ...urls.map(({ href }) => ['contacts', href] as const),
    ...sql.map(({ text }) => ['sql', text] as const),
    ...deeds.map(({ kind, evidence }) => ['does', `${kind}: ${evidence}`] as const),
    ...recipients.map((recipient) => ['sends to', recipient] as const),
  ];
}
