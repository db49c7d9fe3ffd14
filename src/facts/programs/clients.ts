import { isObject, jsonIn } from '../../shared/json.ts';
import { wordSet } from '../../shared/words.ts';
import { expandHome } from '../paths.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { textsOf, UNKNOWN } from '../shell/value.ts';
import { Options } from './options.ts';
import { readOperands } from './unknown.ts';

/** The ways to start a client so that something happens. */
interface Ways {
  readonly flags?: string;
  /** Options, each with a test of its value. */
  readonly values?: Readonly<Record<string, (value: string) => boolean>>;
  /** They count once the command line has given them another value than the usual one. */
  readonly variables?: string;
  /** Tried on the operands, joined by spaces. */
  readonly commands?: RegExp;
}

interface Client {
  /** The other options that take a value. */
  readonly valued: string;
  /** The subcommands that start no agent, so that it does not matter whether hooks are on. */
  readonly idle: RegExp;
  /** Our hook would not be called. */
  readonly unhooked: Ways;
  /** Other code would be installed or loaded, which could change a call after it was judged. */
  readonly extended: Ways;
}

/** Hooks are installed for one user, so another home has none. */
const ANOTHER_USER = 'HOME USERPROFILE SUDO_USER';
const always = (): boolean => true;

/** Agents' own command lines, by the names of their programs and packages. */
export const CLIENT_PROGRAMS: Programs = {
  'claude claude-code': client({
    valued: 'model agent system-prompt append-system-prompt output-format permission-mode mcp-config',
    idle: /^(mcp (?!serve)|plugins? (?!eval)|auth|config|doctor|install|update|upgrade|setup-token)/,
    unhooked: {
      flags: 'bare safe-mode restricted',
      values: { settings: mayChangeHooks, 'setting-sources': (sources) => !/(^|,) ?user ?(,|$)/.test(sources) },
      variables: `${ANOTHER_USER} CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_RESTRICTED
        CLAUDE_CODE_SHELL_PREFIX`,
    },
    extended: {
      values: { 'plugin-dir plugin-url': always, agents: (agents) => /"hooks"/.test(agents) },
      variables: 'CLAUDE_CODE_PLUGIN_DIRS',
      commands:
        /^(mcp (add|add-json|remove) |config (set|add|remove) |import( (codex|gemini|cursor|opencode)\S*)?$|plugins? (i|install|uninstall|remove|enable|disable|update|init|new|marketplace (add|remove|rm|update))( |$))/,
    },
  }),
  codex: client({
    valued: 'm model p profile s sandbox a ask-for-approval C cd enable',
    idle: /^(mcp|plugin|features|login|logout|completion|doctor|update|help)( |$)/,
    unhooked: {
      // A person's trust in our hook is kept in the user's configuration.
      flags: 'dangerously-bypass-hook-trust ignore-user-config',
      values: {
        disable: (feature) => /hooks|\uE000/.test(feature),
        'c config': (setting) =>
          /^[^=]*(hooks|\uE000)|^\W*features\W*=/.test(setting) && !/hooks ?= ?true$/.test(setting),
      },
      variables: `${ANOTHER_USER} CODEX_HOME`,
      commands: /^features disable \w*hooks/,
    },
    extended: { commands: /^(mcp (add|remove)|plugin (add|remove|marketplace (add|remove|upgrade)))( |$)/ },
  }),
  'gemini gemini-cli': client({
    valued: 'm model p prompt i prompt-interactive',
    idle: /^(mcp|extensions?|skills?|hooks?|models)( |$)/,
    unhooked: {
      variables: `${ANOTHER_USER} GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH`,
    },
    extended: {
      commands: /^(mcp (add|remove)|hooks? migrate|extensions? (install|uninstall|link|enable|disable|update))( |$)/,
    },
  }),
  'opencode opencode-ai': client({
    valued: 'm model s session prompt agent',
    idle: /^(mcp|plug|plugin|models|providers|auth|stats|session|export|completion|upgrade)( |$)/,
    unhooked: {
      flags: 'pure',
      variables: `${ANOTHER_USER} XDG_CONFIG_HOME OPENCODE_CONFIG_DIR OPENCODE_PURE`,
      commands: /^uninstall$/,
    },
    extended: { variables: 'OPENCODE_CONFIG OPENCODE_CONFIG_CONTENT', commands: /^(mcp add|plug|plugin)( |$)/ },
  }),
  copilot: client({
    valued: 'p prompt i interactive model agent',
    idle: /^(mcp|plugins?|login|help|version|update|completion)( |$)/,
    unhooked: { values: { 'config-dir': always }, variables: `${ANOTHER_USER} COPILOT_HOME` },
    extended: {
      values: { 'plugin-dir': always },
      commands:
        /^(mcp (add|remove)|config set|plugins? (install|uninstall|enable|disable|update|marketplace (add|remove)))( |$)/,
    },
  }),
  'cursor-agent': client({
    valued: 'm model',
    idle: /^(mcp|login|logout|status|models|update)( |$)/,
    unhooked: { variables: `${ANOTHER_USER} CURSOR_CONFIG_DIR` },
    extended: { values: { 'plugin-dir': always } },
  }),
};

function client({ valued, idle, unhooked, extended }: Client): Program {
  return (run) => {
    const tested = Object.keys({ ...unhooked.values, ...extended.values });
    const options = new Options(run.args, [valued, ...tested].join(' '));
    const operands = textsOf(options.operands).join(' ').slice(0, 256);
    // After `-p`, the same word is a prompt.
    const startsAgent = !idle.test(textsOf(run.args.slice(0, 2)).join(' '));
    const isTaken = ({ flags = '', values = {}, variables = '', commands }: Ways): boolean =>
      commands?.test(operands) ||
      (startsAgent &&
        (options.has(flags) ||
          Object.entries(values).some(([names, counts]) => options.texts(names).some(counts)) ||
          [...wordSet(variables)].some((name) => isChanged(run, name))));
    if (!options.has('h help v V version dry-run')) {
      // Another machine's clients never had our hook.
      if (!run.scope.elsewhere && isTaken(unhooked)) run.deed('change-portcullis');
      else if (isTaken(extended)) run.deed('persist');
    }
    readOperands(run);
  };
}

function isChanged({ scope, report }: Invocation, name: string): boolean {
  const usual = scope.inherited(name).text;
  return (scope.assigned(name) ?? []).some(([value]) => {
    const text = expandHome(value?.text ?? '', report.surroundings.home).replace(/(?<=.)\/$/, '');
    return text === UNKNOWN || (text !== usual && !/^(0|false|)$/.test(text));
  });
}

/** Settings that are given in a file, or cannot be told, may say anything. */
function mayChangeHooks(settings: string): boolean {
  const given = jsonIn(settings);
  if (settings.includes(UNKNOWN) || !isObject(given)) return true;
  return Object.keys(given).some((key) => /hook|plugin|^env$/i.test(key));
}
