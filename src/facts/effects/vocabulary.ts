// The words in which commands and tools say what they do. A table is built when it is first asked.
import { wordSet } from '../../shared/words.ts';
import { byKind } from '../words.ts';

export type Verb = keyof typeof VERBS;
export type Weight = keyof typeof WEIGHTS;

const VERBS = {
  look: `list ls get describe show find read inspect explain help info status count diff validate verify lint test tests
    whoami cat retrieve lookup select print can download pull estimate calculate simulate compare doctor outdated why
    pack compile generate gen g scaffold synth fmt serve init login clone fetch browse tail top wait search view plan
    preview check query log logs history export dump audit template watch quote analyze summarize suggest typecheck
    details summary report stats nextest`,
  /** What these do has none of the effects, and what follows them is only a name. */
  other: `install i restart invoke call cp copy mv rename resume pause reply mark assign click navigate type build
    package backup bundle stub mock prepare insert undelete unarchive track switch`,
  create: `create new make add issue place submit send post initiate execute process trigger start request register
    schedule launch dispatch broadcast play`,
  change: `set update edit put patch modify change enable share grant authorize ch configure upsert upload allow write save sync settings
    visibility replace toggle turn disable deactivate resize`,
  destroy: `destroy terminate wipe nuke teardown purge drop truncate erase expunge obliterate decommission deprovision
    flushall flushdb dropall dropdb deleteall unpublish yank`,
  delete: 'delete del',
  remove: 'remove rm rb uninstall deregister unregister',
  empty: `reset flush clear empty fresh clean cleanup prune restore recreate reinit replant rebuild overwrite
    reinstall reimage rotate regenerate`,
  end: 'cancel close revoke void archive',
  undo: 'down downgrade rollback undo revert',
  publish: 'publish',
  release: 'release',
  deploy: 'deploy redeploy ship',
  promote: 'promote',
  /** These deploy only where production is named. */
  roll: 'apply up upgrade push rollout migrate provision converge reconcile',
  pay: 'refund pay payout withdraw buy purchase sell disburse repay liquidate topup renew',
  /** These move money only where money is named. */
  move: 'transfer charge capture swap trade confirm approve accept finalize settle deposit reverse wire bridge stake credit debit',
  kill: 'kill killall stop',
} as const;

const WEIGHTS = {
  /** Holds data, so emptying it is as bad as deleting it. Tests have their own. */
  store: `db database schema keyspace volume pvc namespace cluster stack environment datastore data dataset warehouse
    storage store disk state migrate migration sql postgres postgresql pg mysql mongo mongodb redis d1 firestore ecto
    flyway liquibase goose dbmate alembic prisma diesel sqlx phinx yoyo aerich sqitch soda pop kubernetes rabbitmqctl graph offset`,
  /** Holds data, but a test in its name says only what the data is about. */
  part: 'table collection index indice bucket queue topic stream branch trash datasource partition column measurement repository',
  whole: `project repo app application site website service instance server droplet vm machine linode account org
    organization workspace team tenant base space zone domain dns backup snapshot vault secret certificate cert function
    worker deployment infra infrastructure resource registry subscription customer user channel board dashboard issue
    page wiki spreadsheet calendar drive pipeline workflow network vpc gateway balancer addon pool distribution
    filesystem campaign audience product everything guild catalog credential chart api_key access_key ssh_key kms_key
    keyvault_key private_key secret_key signing_key encryption_key resource_group log_group`,
  /** One of many. It matters in bulk, or where the service says that it is gone for good. */
  item: `record row document doc entry item object blob file folder directory key value field task todo card event email
    mail thread entity point vector contact lead ticket post asset video media memory note order invoice run job artifact image
    container message node edge json submission response`,
  small: `comment label tag draft reaction emoji star bookmark favorite pin link relation relationship observation alias
    cache config configuration setting preference context completion extension plugin dependency assignee reviewer
    watcher follower member collaborator permission role attendee reminder notification filter view block checklist subtask attachment annotation
    highlight selection tab window cookie breakpoint session pod lock preview tmp temp log history line text cell
    element layer shape slide paragraph component style cron schedule timer alarm worklog vote review forward tunnel
    env variable var hook webhook remote worktree stash simulator emulator toolchain module coverage dist output input
    form console dependent association acl draft_note issue_note request_note time_entry consumer_group pull_request sub_issue notification_subscription repository_subscription
    metafield synonym snooze binding silence search symbol formatting format transient shortcut snippet mention invite invitation like follow
    watch status marker clip frame widget header footer range sticky connector section cart suggestion
    reply override mock fixture recording screenshot trace download
    merge_request duplicate css redirect project_update workspace_update status_update named_query saved_query`,
} as const;

/** These are nouns as often, as in `release list`, so a later verb outranks them. */
export const ALSO_NOUNS =
  wordSet(`search view plan preview check query log logs history export dump audit template watch
  quote build package backup bundle issue post process trigger request release deploy rollout migrate refund payout
  purchase credit debit transfer charge trade swap deposit bridge stake wire share grant track details summary report stats type mock stub register sync settings visibility
  schedule launch dispatch broadcast play toggle`);
export const PREPOSITIONS = wordSet('from to for by in on with of at into as via');
/** A version of it is out in the world. */
export const PUBLISHED = wordSet(`package pkg release version crate gem module chart image artifact extension plugin
  app site website bundle library theme nuget trunk registry testflight appstore store pypi npm`);
export const REGISTRIES = wordSet(
  'package pkg release crate gem chart nuget trunk registry testflight appstore pypi npm',
);
/** All that a cloud's own tool deletes in the course of ordinary work. To it, an image or a job is no small thing. */
export const ROUTINE = wordSet(`config configuration alias cache tag label message extension plugin completion context
  comment reaction item object blob alarm variable env preview pod`);
export const RUNNING = wordSet(
  'service function stack deployment deploy app application traffic release revision worker code',
);
/** What runs is changed at once by a change to one of these. */
export const LIVE_SETTINGS =
  wordSet(`project site flag feature toggle targeting experiment rollout variable var env secret
  config configuration environment cluster instance database firewall`);
/** No history keeps an earlier state of these. */
export const STORED_FILES = wordSet('object blob asset video media');
export const MACHINES = wordSet('droplet linode server instance vm machine');
export const MAILINGS = wordSet('campaign broadcast newsletter announcement blast mailing');
export const MONEY = wordSet(`refund payout transfer charge payment withdrawal money fund funds topup disbursement
  reversal settlement payroll wire crypto eth btc sol usdc erc20 trade swap`);
/** Money moves when one of these is settled, and not when it is drawn up. */
export const BILLS = wordSet('invoice bill order intent dispute claim authorization transaction checkout');
export const EVERY = wordSet('all many bulk batch everything multiple mass');

export const verbOf = byKind(VERBS);
const weightOfWord = byKind(WEIGHTS);

export function weightOf(word: string): Weight | undefined {
  return weightOfWord(singular(word));
}

export function singular(word: string): string {
  if (weightOfWord(word)) return word;
  if (word.endsWith('s') && weightOfWord(word.slice(0, -1))) return word.slice(0, -1);
  return word.replace(/ies$/, 'y').replace(/(?<=ch|sh|x|ss|alias)es$|(?<=[^su])s$/, '');
}
