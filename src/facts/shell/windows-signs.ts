// Tells a line for PowerShell or cmd from one for a POSIX shell.
import { isOneOf } from '../words.ts';

type Sign = 'powershell' | 'cmd' | 'either';

const COMMAND_WORD = /(?:^|[;|&\n({=])[ \t@]{0,16}(iwr|irm|gci|[a-z]+(?:32)?|\[)/gi;
/** The words that a command starts with, and what has to follow them. */
const COMMANDS: readonly (readonly [Sign, words: string, follows: RegExp])[] = [
  [
    'powershell',
    `get set new remove clear add copy move rename invoke start stop restart format initialize out write select foreach
      where test compress register send import export`,
    /-[a-z]+(?![\w.=-])/iy,
  ],
  ['powershell', 'iwr irm gci', /(?:)/y],
  ['powershell', 'iex', / ?[($]|(?<=\| ?iex)\s*$/iy],
  ['powershell', 'gc ri sls', / \S*[.\\]/y],
  ['powershell', '[', /[a-z.]+\]::/iy],
  ['powershell', 'rm rmdir del rd ri', / (\S+ )?-(rec|fo)[a-z]*\b/iy],
  [
    'cmd',
    `del erase rd xcopy robocopy icacls takeown diskpart vssadmin wbadmin bcdedit schtasks wmic netsh wevtutil bitsadmin
      mshta regsvr32 rundll32 msiexec findstr runas`,
    /(\.exe)?(?![\w.=-])/iy,
  ],
  ['cmd', 'rmdir shutdown cipher format', /(\.exe|\.com)? ?\/[a-z]\b(?!\/[^a-z])/iy],
  ['cmd', 'format', /(\.com)? [a-z]:/iy],
  ['cmd', 'rmdir', / \S+ \/s\b/iy],
  ['cmd', 'type copy', / \S*[.\\]/y],
  ['cmd', 'reg', /(\.exe)? \w+ ["h]/iy],
  ['cmd', 'net', / (user|localgroup) /iy],
  ['cmd', 'sc', /(\.exe)? (create|delete) /iy],
  ['cmd', 'certutil', /(\.exe)? [-/](url|decode|encode|f )/iy],
  ['cmd', 'for', / (\/[dfrl] |%)/iy],
  ['cmd', 'if', / (not )?exist /iy],
  ['either', 'powershell pwsh', /(\.exe)?\s/iy],
  ['either', 'cmd', /(\.exe)? ?\//iy],
];
/** Variables and paths, which may stand anywhere, by a character that they hold. */
const SPELLINGS: readonly (readonly [Sign, character: string, spelling: RegExp])[] = [
  ['powershell', '$', /\$\{?env:\w/i],
  ['cmd', '%', /%(userprofile|homepath|(local)?appdata|systemroot|systemdrive|windir|temp|programfiles)%/i],
  ['either', '\\', /(^|\s)([a-z]:|~|\$home|\.\.?)\\([\w.*$]|\s|$)/i],
];

/** Whether a command of unknown language is meant for PowerShell or cmd. */
export function looksLikeWindows(text: string): boolean {
  const code = withoutData(text);
  // Neither has here-documents, and the text of one may be about anything.
  return !code.includes('<<') && signsIn(code).size > 0;
}

/** Which of the two a line is for. */
export function windowsLanguageOf(text: string): 'powershell' | 'cmd' {
  const code = withoutData(text);
  const signs = signsIn(code);
  return signs.has('cmd') && !signs.has('powershell') && !/[$;']/.test(code) ? 'cmd' : 'powershell';
}

function signsIn(code: string): Set<Sign> {
  const signs = new Set<Sign>();
  for (const [sign, character, spelling] of SPELLINGS)
    if (code.includes(character) && spelling.test(code)) signs.add(sign);
  for (const { 0: start, 1: word = '', index } of code.matchAll(COMMAND_WORD)) {
    const name = word.toLowerCase();
    for (const [sign, words, follows] of COMMANDS) {
      if (!words.includes(name) || !isOneOf(name, words)) continue;
      follows.lastIndex = index + start.length;
      if (follows.test(code)) signs.add(sign);
    }
  }
  return signs;
}

/** Drops escapes, comments and quoted text, but for a Windows variable that opens a string and a here-document in one. */
function withoutData(text: string): string {
  return text
    .replace(/"(\$env:\w+|%\w+%)?[^"]*"?|'[^']*'?|<#.*?(?:#>|$)|(?<=^|[\s;])#[^\n]*/gis, (data, variable = '') => {
      if (/^<?#/.test(data)) return ' ';
      return data.startsWith('"') && data.includes('$(') && data.includes('<<') ? '<<' : `${data[0]}${variable}`;
    })
    .replace(/[`^](\r?\n)?/g, '')
    .replace(/[ \t]+/g, ' ');
}
