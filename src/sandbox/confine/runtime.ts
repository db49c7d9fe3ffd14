// What a server has to read in order to start: the system, the programs on its PATH, and its own package.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../../facts/locations.ts';
import { NETWORK_PATHS, SYSTEM_PATHS } from '../bubblewrap.ts';
import { findProgram } from '../programs.ts';
import { foldersAbove, type Route, routeTo } from './paths.ts';
import type { Request } from './types.ts';

const MORE_SYSTEM_PATHS = `
  /nix/store /snap /opt/homebrew /opt/local /home/linuxbrew/.linuxbrew /sys/devices/system/cpu
  /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf`;
const SETTINGS_IN_ETC =
  /^(nsswitch\.conf|gai\.conf|services|os-release|timezone|mime\.types|fonts|ca-certificates|crypto-policies|gitconfig|pip\.conf|uv|java.*|ld-musl.*)$/;
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE'];
/** What lies beside a `bin` and belongs to its programs. Not `share`, since `~/.local/share` holds everyone's data. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'ssl/cacert.pem', 'conf/security', 'pyvenv.cfg'];
/** A version manager's stand-ins, which look in the folder above theirs for the real program. */
const SHIMS = /\/(shims|\.volta\/bin)$/;
const VERSION_CHOICES = ['.tool-versions', '.python-version', '.node-version', '.config/mise/config.toml'];
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'requirements.txt', 'deno.json', 'Gemfile'];
const ENVIRONMENTS = ['.venv', 'venv', '.env', 'env'];
const PYTHON = /\/bin\/(python|pypy)[\d.]*t?$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/;

export function systemPaths(environment: NodeJS.ProcessEnv): string[] {
  return [
    ...SYSTEM_PATHS,
    ...NETWORK_PATHS,
    ...MORE_SYSTEM_PATHS.trim().split(/\s+/),
    ...readdirSync('/etc').flatMap((name) => (SETTINGS_IN_ETC.test(name) ? `/etc/${name}` : [])),
    ...CERTIFICATE_VARIABLES.map((name) => environment[name] ?? '').filter(isAbsolute),
  ];
}

/** The folders on a PATH, each with what its programs need. */
export function pathFolders(searchPath: string, userHome: string): string[] {
  const folders = [...new Set(searchPath.split(delimiter).filter(isAbsolute))].map((folder) => resolve(folder));
  return folders.flatMap((folder) =>
    SHIMS.test(folder)
      ? [dirname(folder), folder, ...VERSION_CHOICES.map((name) => join(userHome, name))]
      : installation(folder),
  );
}

/** The installations of a program, of each link on the way to it, and of the interpreter that it names. */
export function installationsOf(program: string, searchPath: string): string[] {
  return [program, ...interpreterOf(program, searchPath)].flatMap((path) => {
    const route = routeTo(path);
    const stops = route ? [...route.links.map((link) => link.path), route.real] : [];
    const installed = stops.flatMap(
      (stop) => modulesAround(stop) ?? (isInBin(stop) ? installation(dirname(stop)) : []),
    );
    return route && isInstalled(route.real) ? [path, ...installed] : installed;
  });
}

/** The Python that a project's virtual environment links to. Without it, `uv run` deletes the environment and makes another. */
export function pythonOf(root: string): string[] {
  return ENVIRONMENTS.flatMap((name) => {
    const python = join(root, name, 'bin/python');
    const real = routeTo(python)?.real ?? '';
    return PYTHON.test(real) ? [...installation(dirname(real)), python] : [];
  });
}

/** Where `pip install --user` puts packages. */
export function userPackages(userHome: string): string[] {
  const folder = join(userHome, '.local/lib');
  const names = routeTo(folder)?.isFolder ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith('python')).map((name) => join(folder, name));
}

/** Code that no word of the command line names: what variables add, and the project that is installed in its own environment. */
export function importedFolders({ program, environment, roots }: Request): string[] {
  const named = [environment.PYTHONPATH, environment.NODE_PATH].flatMap((list) => list?.split(delimiter) ?? []);
  const project = resolve(program, '../../..');
  // A root could otherwise pass for an environment, and have the folder above it shown.
  const isOwn =
    !roots.some((root) => isWithin(program, root)) &&
    existsSync(resolve(program, '../../pyvenv.cfg')) &&
    hasManifest(project);
  return [...named.filter(isAbsolute), ...(isOwn ? [project] : [])];
}

/** Where only a package manager puts files. */
export function isInstalled(path: string): boolean {
  return isInBin(path) || modulesAround(path) !== undefined;
}

/** The package that a script belongs to, and the folders in which Node.js looks for its dependencies. */
export function packageOf({ real }: Route, isProgram: boolean, isTooWide: (folder: string) => boolean): string[] {
  if (isInstalled(real) || !(isProgram || SCRIPT.test(real))) return [];
  const above = foldersAbove(real);
  const near = above.filter((folder) => !isTooWide(folder));
  const top = near.find(hasManifest);
  const own = top ?? (near[0] === above[0] && SCRIPT.test(real) ? near[0] : undefined);
  return [...(own ? [own] : []), ...above.map((folder) => join(folder, 'node_modules'))];
}

function hasManifest(folder: string): boolean {
  return MANIFESTS.some((name) => existsSync(join(folder, name)));
}

function isInBin(path: string): boolean {
  return basename(dirname(path)) === 'bin';
}

function installation(folder: string): string[] {
  const real = routeTo(folder)?.real;
  const bins = real && folder.endsWith('/bin') ? [folder, real] : [];
  return [folder, ...[...new Set(bins)].flatMap((bin) => BESIDE_BIN.map((name) => bin.replace(/[^/]*$/, name)))];
}

/** The outermost, since dependencies lie beside a package. */
function modulesAround(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/|$)/.exec(path)?.[0];
}

function interpreterOf(program: string, searchPath: string): string[] {
  const start = Buffer.alloc(512);
  try {
    if (!statSync(program).isFile()) return [];
    const file = openSync(program, 'r');
    readSync(file, start);
    closeSync(file);
  } catch {
    return [];
  }
  const [, first, second] = /^#!\s*(\/\S+)(?:[ \t]+(?:-\S+[ \t]+)*(\S+))?/.exec(start.toString()) ?? [];
  const interpreter = first?.endsWith('/env') && second ? findProgram(second, searchPath) : first;
  return interpreter ? [interpreter] : [];
}
