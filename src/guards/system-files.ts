import { PathTable } from './path-table.ts';
import { fromHome, isInside, isTemporary, type Places } from './places.ts';

// Every path here is in the form that `comparable` gives, and stands for all that is below it.

export const SYSTEM_FOLDERS = new PathTable(`
  /etc, /boot, /efi, /bin, /sbin, /lib, /lib32, /lib64, /usr, /sys, /snap, /nix/store, /proc/sys, /proc/sysrq-trigger,
  /var/lib, /var/db, /var/spool, /run/systemd, /var/log/auth.log, /var/log/secure, /var/log/syslog, /var/log/messages,
  /var/log/wtmp, /var/log/btmp, /var/log/lastlog, /var/log/audit, /var/log/journal, /system, /library, /applications,
  *:/windows, *:/program files, *:/program files (x86), *:/programdata, *:/boot, *:/bootmgr`);
/** Where projects and their tools are commonly kept. */
const WORKING_FOLDERS = ['/usr/src/', '/usr/local/src/'];
/** Clients start servers in these, which does not make them a project. */
const NO_PROJECT = /^(\/[^/]+|\/usr\/(local|(local\/)?(s?bin|lib))|\/var\/lib|[a-z]:\/[^/]+|[a-z]:\/windows\/.*)$/;
const DISKS =
  /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/|loop\d|nbd\d|mtd|a?da\d|root$|k?mem$|port$)|^\/+(\.\/)?physicaldrive\d/;

/** What a shell, the desktop or a tool runs by itself, below any home. */
export const START_UP_IN_HOME = new PathTable(`
  ~/.bashrc, ~/.bashrc.d, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.bash_aliases, ~/.profile, ~/.zshrc,
  ~/.zshenv, ~/.zprofile, ~/.zlogin, ~/.zlogout, ~/.oh-my-zsh/custom, ~/.kshrc, ~/.cshrc, ~/.tcshrc, ~/.login,
  ~/.config/fish/config.fish, ~/.config/fish/conf.d, ~/.config/fish/functions, ~/.config/nushell, ~/.config/zsh,
  ~/.vimrc, ~/.config/nvim/init.*, ~/.tmux.conf, ~/.xprofile, ~/.xinitrc, ~/.xsession, ~/.xsessionrc,
  ~/.pam_environment, ~/.config/environment.d, ~/.config/autostart, ~/.config/systemd, ~/.local/share/systemd,
  ~/.config/plasma-workspace/env, ~/.gitconfig, ~/.config/git/config, ~/.config/git/hooks, ~/.git-templates,
  ~/.ssh/config, ~/.ssh/rc, ~/.ssh/environment, ~/library/launchagents, ~/.config/powershell, ~/documents/*powershell,
  ~/onedrive/documents/*powershell, ~/.claude.json, ~/.continue/config.*, ~/.config/zed/settings.json,
  ~/.config/goose/config.yaml, ~/.lmstudio/mcp.json`);
export const START_UP_IN_SYSTEM = new PathTable(`
  /etc/cron*, /etc/anacrontab, /var/spool/cron, /var/at, /usr/lib/cron, /etc/periodic, /etc/profile, /etc/profile.d,
  /etc/bash.bashrc, /etc/bashrc, /etc/zsh, /etc/zshrc, /etc/zprofile, /etc/systemd/system, /etc/systemd/user,
  /etc/init.d, /etc/rc.local, /etc/xdg/autostart, /library/launchagents, /library/launchdaemons,
  /library/startupitems, *:/windows/system32/tasks`);
export const START_UP_ANYWHERE = new PathTable(`
  .git/hooks, .git/config, .git/modules/*/hooks, .git/modules/*/config, .ssh/authorized_keys*, .husky, .githooks,
  start menu/programs/startup, microsoft.powershell_profile.ps1, .mcp.json, .cursor/mcp.json, .vscode/mcp.json,
  user/mcp.json, .roo/mcp.json, .kiro/settings/mcp.json, .amazonq/mcp.json, .copilot/mcp-config.json,
  .continue/mcpservers, claude_desktop_config.json, mcp_config.json, cline_mcp_settings.json, mcp_settings.json`);

export function isSystemFile(path: string, places: Places): boolean {
  if (!SYSTEM_FOLDERS.holds(path) || WORKING_FOLDERS.some((folder) => path.startsWith(folder))) return false;
  if (isTemporary(path, places)) return false;
  return ![places.home, ...places.projects].some((folder) => isInside(path, folder) && !NO_PROJECT.test(folder));
}

export function isDisk(path: string): boolean {
  return (path.startsWith('/dev/') || path.includes('physicaldrive')) && DISKS.test(path);
}

export function isStartUpFile(path: string, home: string): boolean {
  if (path.endsWith('.sample')) return false;
  return (
    START_UP_IN_SYSTEM.holds(path) ||
    START_UP_ANYWHERE.holds(path) ||
    START_UP_IN_HOME.holds(fromHome(path, home) ?? '')
  );
}
