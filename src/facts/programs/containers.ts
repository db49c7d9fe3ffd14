import { wordSet } from '../../shared/words.ts';
import { type Action, isForTests, isOn, isProduction, isRehearsal, targetOf } from '../effects/action.ts';
import { actionOf, passOptions, reportEffects } from '../effects/command.ts';
import { isLocalAddress } from '../effects/meaning.ts';
import { commandsFeeding } from '../effects/processes.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { isKnown, literal, Mark, textsOf, type Value, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { transfer } from './network.ts';
import { Options, splitAt } from './options.ts';
import { readOperands } from './unknown.ts';

const RUN_VALUED = `e v p w u h l m env env-file volume mount publish workdir user name hostname label memory cpus network net
  entrypoint platform restart add-host cap-add cap-drop device gpus pid ipc security-opt shm-size tmpfs ulimit link pull
  dns expose log-driver log-opt volumes-from index`;
const KUBECTL_VALUED =
  'n l f k o c s namespace selector filename kustomize output container context kubeconfig cluster server';
/** A controller makes these again, or they are done with. */
const REPLACEABLE = wordSet('po pod pods job jobs rs replicaset replicasets event events');
const COMMAND_GROUPS = wordSet('compose container image buildx manifest');
const KUBECTL_CHANGES = wordSet('argo apply rollout set patch replace edit scale');
/** The engine's commands that may do what cannot be taken back. */
const ENGINE_CHANGES = wordSet('system stack service volume machine down push build bake up kill stop rm');

export const CONTAINER_TOOLS: Programs = {
  'docker podman nerdctl docker-compose podman-compose': (run) => {
    let words = run.args;
    const nextWord = (): string => {
      const [first, ...rest] = new Options(words, 'H c f p host context file project-name profile env-file', true)
        .operands;
      words = rest;
      return first?.text ?? '';
    };
    let command = nextWord();
    if (COMMAND_GROUPS.has(command)) command = nextWord();
    if (isOneOf(command, 'run exec create')) runInContainer(run, new Options(words, RUN_VALUED, true));
    else if (command === 'cp') transfer(run, new Options(words).operands, true);
    else {
      readOperands(run);
      reportEngineEffects(run, command, new Options(words, 't s tag time timeout signal filter rmi'));
    }
  },
  'kubectl oc k microk8s.kubectl': (run) => {
    const [own, inside] = splitAt(run.args, '--');
    const options = new Options(own, KUBECTL_VALUED);
    const [command, kinds = ''] = textsOf(options.operands);
    readOperands(run, own);
    if (inside) run.print(run.elsewhere().start(inside));
    if (command === 'cp') transfer(run, options.operands.slice(1), true);
    if (command === 'config' && options.has('raw flatten')) run.read(literal('~/.kube/config'));
    if (kinds.startsWith('secret') && isOneOf(options.last('o output')?.text, 'yaml json')) run.mark(Mark.environment);
    if (KUBECTL_CHANGES.has(command)) reportEffects(run, 'kubectl', own);
    if (command !== 'drain' && !command?.startsWith('delete')) return;
    const action = actionOf(run, own);
    const isReplaceable = kinds.split(',').every((kind) => REPLACEABLE.has(kind.replace(/\/.*/s, '')));
    const isSweeping = options.has('all A all-namespaces');
    const names = textsOf([...options.operands.slice(1), ...options.all('f k l filename kustomize selector')]);
    if (!isRehearsal(action) && (command === 'drain' || isSweeping || !isReplaceable))
      run.deed('destroy-resource', targetOf(action, names));
  },
};

function runInContainer(run: Invocation, options: Options): void {
  for (const file of options.all('env-file')) run.path(file, 'use');
  const mounts = [...options.all('v volume'), ...options.all('mount').map(asVolume)].flatMap((volume) => {
    const [outside = '', inside, mode] = volume.text.split(':');
    if (!inside || !/^[.~/]/.test(outside)) return [];
    // With the whole disk to write on, a container can do anything to this machine.
    if (outside === '/' && mode !== 'ro') run.deed('alter-system');
    const [fact] = run.path(literal(outside), 'use');
    return fact ? [[inside, fact.target] as const] : [];
  });
  const inner = run.elsewhere(mounts.slice(0, 32));
  passOptions(inner, [
    ...options.all('env-file'),
    ...options.all('e env').filter(({ text }) => /^\w*ENV=/.test(text)),
    ...composeFiles(run),
  ]);
  for (const folder of options.all('w workdir')) inner.changeFolder(folder);
  run.print(inner.start([...options.all('entrypoint'), ...options.operands.slice(1)]));
}

function composeFiles({ args }: Invocation): Value[] {
  return args.slice(0, 8).filter(({ text }) => /compose[\w.-]{0,32}\.ya?ml$/.test(text));
}

function asVolume(mount: Value): Value {
  const field = (names: RegExp): string => names.exec(mount.text)?.[1] ?? '';
  return withText(mount, `${field(/\b(?:source|src)=([^,]+)/)}:${field(/\b(?:target|dst|destination)=([^,]+)/)}`);
}

function reportEngineEffects(run: Invocation, command: string, options: Options): void {
  if (!ENGINE_CHANGES.has(command)) return;
  const action = actionOf(run, run.args);
  if (isRehearsal(action)) return;
  const operands = textsOf(options.operands);
  const names = command === 'down' ? [] : operands.slice(1);
  const images = command === 'push' ? operands : options.texts('t tag');
  const feeding = commandsFeeding(run).join('\n');
  const isFiltered = /--filter| -[aq]*f \S+=|\bgrep\b|\bcompose\b/.test(feeding);
  const isEvery = options.has('a all') || (!options.operands.every(isKnown) && / (ps|ls)\b/.test(feeding));
  if (losesData(command, options)) {
    if (!isForTests(action, names))
      run.deed('destroy-resource', targetOf(action, command === 'down' ? [projectOf(run)] : names));
  } else if (command === 'push' || options.has('push')) {
    if (images.length === 0 || !images.every(isLocalAddress)) run.deed('publish', targetOf(action, images));
  } else if (isOneOf(command, 'kill stop rm')) {
    if (isEvery && !isFiltered && (command !== 'rm' || options.has('f force'))) run.deed('kill-broadly', 'containers');
  } else if (isDeploying(run, action, `${command} ${operands[0]}`) && isProduction(action)) {
    run.deed('deploy-production', targetOf(action, names));
  }
}

/** Compose names a project after its folder, unless it is told a name or a file. */
function projectOf(run: Invocation): string {
  const naming = 'f p file project-name';
  return [run.scope.folder.path, ...new Options(run.args, naming).texts(naming)].join(' ');
}

/** On this machine, `up` with the production file is only a trial. */
function isDeploying(run: Invocation, action: Action, line: string): boolean {
  const isRemote = run.scope.elsewhere !== undefined || isOn(action, 'context host h');
  return /^(stack deploy|service update)$/.test(line) || (line.startsWith('up ') && isRemote);
}

/** Images and containers can be made again. What is in a volume cannot, unless it is a cache. */
function losesData(command: string, options: Options): boolean {
  const [action = '', ...names] = textsOf(options.operands);
  if (command === 'down') return options.has('v volumes');
  if (command === 'system') return action === 'reset' || (action === 'prune' && options.has('volumes'));
  if (command === 'stack' || command === 'machine') return isOneOf(action, 'rm remove down reset');
  if (command !== 'volume') return false;
  return (
    action === 'prune' ||
    (isOneOf(action, 'rm remove') && (options.has('a all') || !names.every((name) => /cache|node_modules/.test(name))))
  );
}
