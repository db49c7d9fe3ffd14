// A notification on the person's desktop. Its text is only ever an argument.
import { spawn } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import { isWithin, realLocation } from '../facts/locations.ts';

interface Desktop {
  /** A graphical session sets one of these. */
  readonly signs: readonly string[];
  readonly command?: (title: string, body: string) => [string, ...string[]];
}

const SCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
/** `notify-send` reads backslash escapes in a body, and the desktop reads markup. */
const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const FREEDESKTOP: Desktop = {
  signs: ['DISPLAY', 'WAYLAND_DISPLAY'],
  command: (title, body) => ['notify-send', '--', title, body.replace(/[\\&<>]/g, (sign) => ESCAPES[sign] ?? '')],
};
const DESKTOPS: Readonly<Partial<Record<NodeJS.Platform, Desktop>>> = {
  darwin: {
    signs: ['__CFBundleIdentifier', 'TERM_PROGRAM'],
    command: (title, body) => ['osascript', ...SCRIPT.flatMap((line) => ['-e', line]), '--', title, body],
  },
  win32: { signs: ['SESSIONNAME'] },
};
const DESKTOP = DESKTOPS[process.platform] ?? FREEDESKTOP;
/** A project may have set any variable, and others could make the program load its code. */
const PASSED = [...DESKTOP.signs, 'XDG_RUNTIME_DIR', 'XAUTHORITY', 'LANG'];
/** Another kind of address names a program to start. */
const SOCKET_ADDRESS = /^unix:[^;]*$/;
const TIMEOUT_MS = 5000;

export function hasDesktop(): boolean {
  return DESKTOP.signs.some((name) => process.env[name]);
}

/** Nothing waits for it. The program is looked for outside `projects`. */
export function notifyDesktop(title: string, body: string, projects: readonly string[]): void {
  if (!hasDesktop() || !DESKTOP.command) return;
  const { PATH = '', DBUS_SESSION_BUS_ADDRESS: bus = '' } = process.env;
  const isSafe = (folder: string): boolean =>
    isAbsolute(folder) &&
    !folder.includes('node_modules') &&
    !projects.some((project) => isWithin(realLocation(folder), project));
  const folders = PATH.split(delimiter).filter(isSafe);
  if (folders.length === 0) return;
  const env = {
    ...Object.fromEntries(PASSED.map((name) => [name, process.env[name]])),
    PATH: folders.join(delimiter),
    DBUS_SESSION_BUS_ADDRESS: SOCKET_ADDRESS.test(bus) ? bus : undefined,
  };
  const [program, ...words] = DESKTOP.command(title, body);
  spawn(program, words, { env, cwd: '/', stdio: 'ignore', timeout: TIMEOUT_MS })
    .on('error', () => {})
    .unref();
}
