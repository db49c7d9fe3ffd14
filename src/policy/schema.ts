import * as z from 'zod';
import { GUARD_SETTINGS, RULE_IDS } from '../shared/rules.ts';
import { APPROVAL_MODES, CATEGORIES, JUDGE_PROVIDERS, ROLES } from '../shared/types.ts';
import { describeKeys } from './descriptions.ts';
import {
  action,
  duration,
  flag,
  mode,
  moment,
  numeric,
  oneOf,
  oneOrMore,
  optional,
  section,
  size,
  text,
  webAddress,
} from './values.ts';

const patterns = oneOrMore(text).optional();
/** Unlike an empty list of what matches, an empty list of what does not can mean only one thing. */
const exclusions = z.union([z.tuple([]).transform(() => undefined), oneOrMore(text)]).optional();
const count = numeric(z.int().min(0));
const positive = numeric(z.int().min(1));
const wait = duration.refine((milliseconds) => milliseconds <= 86_400_000, 'the most is 24h');
const network = oneOf('network', ['none', 'bridge', 'host']);

const callers = { tool: patterns, agent: patterns, session: patterns };
const match = section(callers);

const callConditions = {
  default: flag.optional(),
  command_matches: patterns,
  command_contains: patterns,
  command_not_matches: exclusions,
  command_env_assignments: patterns,
  path_matches: patterns,
  path_not_matches: exclusions,
  url_matches: patterns,
  domain_matches: patterns,
  recipient_matches: patterns,
  sql_matches: patterns,
  session_matches: patterns,
  session_not_matches: exclusions,
  agent_depth: section({ gte: count.optional(), lte: count.optional(), eq: count.optional() }).optional(),
  tool_param_matches: z.record(z.string(), z.union([text, z.number(), z.boolean()]).transform(String)).optional(),
  call_count: section({ tool: text.optional(), gte: positive, window: duration }).optional(),
};
const when = section({ ...callConditions, response_matches: patterns, response_not_matches: exclusions });

const rule = section({
  action,
  when: optional(when),
  message: optional(z.string()),
  added: z.unknown().optional(),
  expires_at: moment.optional(),
  once: flag.optional(),
  ask: optional(section({ audit: flag.optional(), headless_only: flag.optional() })),
  webhook: section({ url: webAddress, timeout: duration.optional(), fail_open: flag.optional() }).optional(),
}).refine((value) => value.action !== 'webhook' || value.webhook, 'a webhook rule needs webhook.url');

const longFormPolicy = section({
  name: text,
  description: optional(z.string()),
  priority: numeric(z.int()).optional(),
  enabled: flag.optional(),
  match: optional(match),
  rules: optional(z.array(rule)),
});

const toolEntry = z.union([
  section({ action: action.default('deny'), network: network.optional() }),
  action.transform((value) => ({ action: value, network: undefined })),
]);
const profiles = optional(
  z.record(
    z.string(),
    section({ description: optional(z.string()), tools: optional(z.record(z.string(), toolEntry)) })
      .nullable()
      .transform((profile) => profile ?? {}),
  ),
);

const toolHints = section({
  categories: oneOrMore(oneOf('category', CATEGORIES)).optional(),
  arguments: optional(z.record(z.string(), oneOf('role', ROLES))),
});

const host = text.regex(
  /^(localhost|(\*\.)?[\w-]+(\.[\w-]+)+|\[[\da-f:.]+\])(:\d{1,5})?$/i,
  'expected a host such as api.example.com, *.example.com or 127.0.0.1:8080',
);
const places = optional(z.union([z.array(text), text.transform((path) => [path])]));
const confinedServer = section({
  network: z.union([z.array(host), oneOf('network', ['any', 'none'])]).optional(),
  read: places,
  write: places,
});

/** One schema for our files and for those of Blockade, Rampart and mcp-seatbelt, whose keys do not collide. */
export const policySchema = section({
  $schema: z.string().optional(),
  version: numeric(z.literal(['1', 1], 'the only version is "1"')).optional(),
  mode: mode.optional(),
  root: text.optional(),
  allowlist: optional(section({ paths: optional(z.array(text)) })),
  guards: optional(
    section(Object.fromEntries(RULE_IDS.map((id) => [id, oneOf('setting', GUARD_SETTINGS).optional()]))),
  ),
  default_profile: text.optional(),
  profiles: profiles,
  default_role: text.optional(),
  roles: profiles,
  default_action: action.optional(),
  policies: optional(z.array(longFormPolicy)),
  exceptions: optional(
    z.array(
      section({
        rule: text.meta({ examples: RULE_IDS }),
        match: optional(section({ ...callers, project: patterns })),
        when: optional(section(callConditions)),
        expires_at: moment.optional(),
      }),
    ),
  ),
  tools: optional(z.record(z.string(), toolHints)),
  refusal: oneOf('form of refusal', ['error', 'result']).optional(),
  approval: optional(section({ mode: oneOf('mode', APPROVAL_MODES).optional(), timeout: wait.optional() })),
  judge: optional(
    section({
      provider: oneOf('provider', JUDGE_PROVIDERS).optional(),
      model: text.optional(),
      url: text.optional(),
      timeout: wait.optional(),
      results: flag.optional(),
    }),
  ),
  sandbox: optional(
    section({
      engine: oneOf('engine', ['auto', 'docker', 'podman', 'bubblewrap']).optional(),
      image: text.regex(/^\w\S*$/, 'expected an image such as alpine:3').optional(),
      network: network.optional(),
      memory: size.refine((bytes) => bytes >= 2 ** 23, 'the least is 8MiB').optional(),
      processes: positive.optional(),
      timeout: wait.optional(),
      output: size.refine((bytes) => bytes <= 2 ** 24, 'the most is 16MiB').optional(),
    }),
  ),
  confine: optional(
    section({
      engine: oneOf('engine', ['auto', 'bubblewrap', 'srt']).optional(),
      servers: optional(z.record(z.string(), confinedServer.nullable())),
    }),
  ),
  pins: optional(section({ enabled: flag.optional() })),
  taint: optional(
    section({
      enabled: flag.optional(),
      untrusted: patterns,
      trusted: patterns,
      outbound: patterns,
      local: patterns,
    }),
  ),
  secrets: optional(section({ replies: oneOf('setting', ['pass', 'mask', 'block']).optional() })),
  audit: optional(section({ fsync: flag.optional(), max_age: duration.optional(), max_size: size.optional() })),
  undo: optional(
    section({
      enabled: flag.optional(),
      max_call: size.optional(),
      max_size: size.optional(),
      max_age: duration.optional(),
    }),
  ),
  limits: optional(
    section({
      message_size: size.refine((bytes) => bytes <= 2 ** 28, 'the most is 256MiB').optional(),
      depth: numeric(z.int().min(8).max(1024)).optional(),
    }),
  ),
  notify: optional(
    section({
      url: webAddress,
      platform: oneOf('platform', ['auto', 'slack', 'discord', 'teams', 'openclaw', 'webhook']).optional(),
      on: oneOrMore(
        oneOf('event', ['deny', 'watch', 'ask'], { log: 'watch', require_approval: 'ask' } as const),
      ).optional(),
    }),
  ),
  tests: z.unknown().optional(),
});

export type PolicyDocument = z.output<typeof policySchema>;
export type When = z.output<typeof when>;
export type Match = z.output<typeof match>;
export type LongFormRule = z.output<typeof rule>;

export function policyJsonSchema(): object {
  const schema = { ...z.toJSONSchema(policySchema, { io: 'input' }), title: 'Portcullis policy' };
  describeKeys(schema);
  return schema;
}
