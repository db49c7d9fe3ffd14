import type { Finding, Mode, Severity } from './types.ts';

export const GUARD_SETTINGS = ['off', 'watch', 'ask', 'deny'] as const;
export type GuardSetting = (typeof GUARD_SETTINGS)[number];

export interface Rule {
  readonly protect: GuardSetting;
  /** Left out, `strict` denies. */
  readonly strict?: GuardSetting;
  /** Completes "The call ...". */
  readonly reason: string;
  /** The reason of a finding that is often meant, and so asks where the rule would deny by default. */
  readonly oftenMeant?: string;
  /** For the person. The model is never told how to get past a rule. */
  readonly advice: string;
}

/** The rules that judge a call by itself. */
export const GUARD_RULES = {
  'self-protection': {
    protect: 'deny',
    reason: "would reach the firewall's own files or dashboard, or change its settings",
    advice: 'Make the change yourself, in an editor or a terminal. No exception lifts this rule.',
  },
  'sensitive-path': {
    protect: 'deny',
    reason: 'touches a file that holds credentials or keys',
    advice: 'Keep secrets out of what the agent reads; a template such as .env.example passes.',
  },
  'environment-upload': {
    protect: 'deny',
    reason: 'would send the environment, with any secrets in it, to another machine',
    advice: 'Have the agent send only the values that are needed, by name.',
  },
  'masked-secret': {
    protect: 'deny',
    reason: 'would write the mask that stands for a hidden secret, in place of the real value',
    advice: 'Have the agent edit only the lines that hold no secret, or make the change yourself.',
  },
  'destructive-shell': {
    protect: 'deny',
    reason: 'would destroy a folder, a disk or permissions on a scale that is hard to undo',
    oftenMeant: 'would delete a folder outside the project',
    advice: 'Run it yourself if you mean it. To let the agent delete in another folder, add that to allowlist.paths.',
  },
  'system-change': {
    protect: 'deny',
    reason: "would change the system's own files or settings, or shut it down",
    advice: 'Run it yourself if you mean it.',
  },
  'remote-code': {
    protect: 'deny',
    reason: 'would run code that was downloaded or encoded, or hand a shell to another machine',
    oftenMeant: 'would run a script from the web that nobody has read',
    advice: 'Download the script in one step, read it, and run it in another.',
  },
  'metadata-endpoint': {
    protect: 'deny',
    reason: 'would contact a cloud metadata or link-local address, which hands out credentials',
    advice: 'Give the agent the value that it needs in another way.',
  },
  'past-limit': {
    protect: 'deny',
    reason: 'is too large or too deeply nested to be read in full',
    advice: 'Have the agent split the work into smaller calls.',
  },
  'path-traversal': {
    protect: 'ask',
    reason: 'climbs out of the project through ".."',
    advice: 'If the agent should work in that folder, add it to allowlist.paths.',
  },
  persistence: {
    protect: 'ask',
    reason: 'would change something that runs later by itself, such as a shell profile, a hook or a client config',
    advice: 'Read the change before you allow it: it outlasts this run of the agent.',
  },
  'git-destructive': {
    protect: 'ask',
    reason: 'would rewrite or discard git history',
    advice: 'Check that nobody else has built on those commits.',
  },
  'resource-destructive': {
    protect: 'ask',
    reason: 'would destroy a cloud, cluster, database or repository resource',
    advice: 'Check the account and the name of the resource.',
  },
  'sql-destructive': {
    protect: 'ask',
    reason: 'would drop a database object, or change or delete all rows of a table',
    advice: 'Check which database it is, and that a backup exists.',
  },
  publish: {
    protect: 'ask',
    reason: 'would publish a package, an image or a release, or send to a whole audience',
    advice: 'Check the name and the version: what is published can rarely be taken back.',
  },
  'production-deploy': {
    protect: 'ask',
    reason: 'would deploy to production',
    advice: 'Check what is being deployed, and where to.',
  },
  payment: {
    protect: 'ask',
    reason: 'would move money',
    advice: 'Check the amount, the account and who receives it.',
  },
  'make-public': {
    protect: 'ask',
    reason: 'would make something private open to everyone',
    advice: 'Check that it holds nothing private: others can copy it at once.',
  },
  'broad-kill': {
    protect: 'ask',
    reason: 'would end many processes or containers, also ones that the agent did not start',
    advice: 'Have the agent end only what it started, by its id or port.',
  },
  'unresolved-destructive': {
    protect: 'ask',
    reason: 'would delete or overwrite something that cannot be told before it runs',
    advice: 'Have the agent write the path out in full.',
  },
  'outside-roots': {
    protect: 'watch',
    reason: 'touches a path outside the project',
    advice: 'If the agent should work in that folder, add it to allowlist.paths.',
  },
  'private-network': {
    protect: 'watch',
    reason: 'would contact an address on a private network',
    advice: 'If the agent should reach that host, add an exception for it.',
  },
  'destructive-tool': {
    protect: 'watch',
    reason: 'uses a tool whose name says that it deletes or destroys',
    advice: 'To be asked first, set the tool to "approve" in a profile.',
  },
  'privilege-elevation': {
    protect: 'watch',
    reason: "would run a command with another user's rights",
    advice: 'Run the server as a user who cannot use sudo without a password.',
  },
  'unresolved-command': {
    protect: 'watch',
    reason: 'runs something that cannot be told before it runs',
    advice: 'Have the agent write the command out in full.',
  },
} as const satisfies Record<string, Rule>;

/** The rules that judge a call by what was seen before it: pinned definitions, and earlier results. */
const MEMORY_RULES = {
  'tool-poisoning': {
    protect: 'deny',
    reason: 'uses a tool whose definition may work against the user',
    advice: 'Read it with "portcullis pins diff". If it is harmless, run "portcullis pins accept".',
  },
  'tool-added': {
    protect: 'ask',
    reason: 'uses a tool that the server added after its tools were pinned',
    advice: 'Read it with "portcullis pins diff", then run "portcullis pins accept".',
  },
  'tool-rug-pull': {
    protect: 'ask',
    reason: 'uses a tool whose definition has changed since it was pinned',
    advice: 'Read the change with "portcullis pins diff", then run "portcullis pins accept".',
  },
  'unpinned-tool': {
    protect: 'watch',
    strict: 'watch',
    reason: 'uses a tool whose definition could not be checked',
    advice: 'Check that the server answers tools/list, and lists this tool.',
  },
  'tainted-command': {
    protect: 'ask',
    reason: 'would run a command with a value that came from untrusted text',
    advice: 'Check that you wanted this, and not only the author of that text.',
  },
  'tainted-recipient': {
    protect: 'ask',
    reason: 'would send to a recipient who came from untrusted text',
    advice: 'Check that you wanted this, and not only the author of that text.',
  },
  'secret-exfiltration': {
    protect: 'ask',
    reason: 'would send out a secret that an earlier call read',
    advice: 'Check who would receive it.',
  },
  'outbound-after-exposure': {
    protect: 'off',
    strict: 'ask',
    reason: 'would reach out after both untrusted text and a secret were read',
    advice: 'Check what it sends. After a fresh conversation begins, run "portcullis taint clear".',
  },
  'taint-match': {
    protect: 'watch',
    strict: 'watch',
    reason: 'carries a value from an earlier result',
    advice: 'Nothing is stopped. "portcullis taint" lists the results that are remembered.',
  },
} as const satisfies Record<string, Rule>;

/** The rule that judges a call by what lies on the disk. */
const UNDO_RULES = {
  'unsaved-loss': {
    protect: 'ask',
    reason: 'would destroy something that cannot be saved first, or take back an earlier call',
    advice:
      'Check that you can do without it. If it is only too large, raise undo.max_call. If undo.db is named, run "portcullis doctor".',
  },
} as const satisfies Record<string, Rule>;

/** Every built-in rule. The ids are public: policies and stored records name them. */
export const RULES = { ...GUARD_RULES, ...MEMORY_RULES, ...UNDO_RULES };

export type RuleId = keyof typeof RULES;
export const RULE_IDS = Object.keys(RULES) as RuleId[];

/** If a policy could lift it, one call that slipped through could lift all the others. */
export const UNLIFTABLE = 'self-protection' satisfies RuleId;

export function defaultSetting(ruleId: RuleId, mode: Mode, isOftenMeant = false): GuardSetting {
  const rule: Rule = RULES[ruleId];
  if (mode === 'strict') return rule.strict ?? 'deny';
  return isOftenMeant ? 'ask' : rule.protect;
}

export const REJECTED_REASON = 'uses a tool whose definition a person rejected';

/** Whose setting and exceptions count. A rejected definition is named as what it is, and refused as firmly as poison. */
export function decidingRule({ ruleId, reason }: { readonly ruleId: RuleId; readonly reason: string }): RuleId {
  return reason === REJECTED_REASON ? 'tool-poisoning' : ruleId;
}

/** Told by its reason, which a record keeps too. */
export function isOftenMeant(ruleId: RuleId, reason: unknown): boolean {
  const rule: Rule = RULES[ruleId];
  return rule.oftenMeant !== undefined && reason === rule.oftenMeant;
}

function severityOf(rule: Rule): Severity {
  return rule.protect === 'watch' ? 'medium' : 'high';
}

export function findingOf(ruleId: RuleId, evidence: string, isMild = false): Finding & { readonly ruleId: RuleId } {
  const rule: Rule = RULES[ruleId];
  return { ruleId, severity: severityOf(rule), reason: (isMild && rule.oftenMeant) || rule.reason, evidence };
}
