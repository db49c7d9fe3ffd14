import type { DeedKind } from '../types.ts';
import { byKind } from '../words.ts';

/** What a command does with its operands, or with what is piped into it. */
export type Verb = keyof typeof NAMES;

const NAMES = {
  delete: 'remove-item ri rm rmdir rd del erase sdelete sdelete64',
  read: 'get-content gc cat type more import-csv import-clixml format-hex',
  search: 'select-string sls findstr',
  list: 'get-childitem gci ls dir get-item gi test-path resolve-path',
  write: 'set-content out-file clear-content clc new-item ni tee-object tee export-csv',
  append: 'add-content ac',
  copy: 'copy-item cpi cp copy xcopy robocopy compress-archive',
  move: 'move-item mi mv move rename-item ren rni',
  permissions: 'icacls cacls takeown set-acl',
  enter: 'set-location sl cd chdir push-location pushd',
  print: 'write-output write-host echo write',
  filter: 'where-object where ?',
  pass: `foreach-object foreach % select-object select sort-object out-string out-null convertto-json convertfrom-json
    format-list format-table new-object rem :: if else elseif while try catch finally`,
  fetch: 'invoke-webrequest iwr invoke-restmethod irm curl wget start-bitstransfer send-mailmessage bitsadmin certutil',
  evaluate: 'invoke-expression iex',
  start: 'start-process saps start invoke-item ii call . msiexec',
  sql: 'invoke-sqlcmd',
};

export const verbOf = byKind(NAMES);

/** Methods of .NET, by the end of their name. */
export const METHODS: readonly (readonly [RegExp, Verb | 'delete-folder' | 'decode' | 'download-file' | 'upload'])[] = [
  [/directory\]::delete$/, 'delete-folder'],
  [/file\]::delete$/, 'delete'],
  [/file\]::(readall\w+|readlines|open(read|text))$/, 'read'],
  [/file\]::writeall\w+$/, 'write'],
  [/file\]::appendall\w+$/, 'append'],
  [/\.(download(string|data)|openread|upload(string|data)|getstringasync)$/, 'fetch'],
  [/\.downloadfile$/, 'download-file'],
  [/\.uploadfile$/, 'upload'],
  [/::frombase64string$/, 'decode'],
  [/scriptblock\]::create$|\.invokescript$|assembly\]::load$/, 'evaluate'],
];

/** Parameters that take a value. PowerShell accepts any start of a name, so the likelier one comes first. */
export const VALUE_PARAMETERS = `
  path literalpath lp pspath filepath filter include exclude encoding erroraction ea destination destinationpath newname
  value pattern itemtype type name totalcount tail uri method headers body outfile infile contenttype useragent
  timeoutsec source attachments argumentlist args verb windowstyle workingdirectory query inputobject`
  .trim()
  .split(/\s+/);
/** Switches that would otherwise be taken for the start of a parameter above. */
export const SHORT_SWITCHES = /^(f|file|a|s|l|v)$/;

/** Tested on a command's name, a space, and its words, all in lower case. */
export const DEEDS: readonly (readonly [DeedKind, RegExp])[] = [
  ['erase-disk', /^(format-volume|clear-disk|initialize-disk|remove-(partition|virtualdisk)|diskpart) /],
  ['erase-disk', /^format (\/\S+ )*[a-z]:|^cipher .*\/w|^(vssadmin|wbadmin) delete |^wmic shadowcopy delete/],
  ['halt-system', /^(stop|restart)-computer |^shutdown (\S+ )*[/-][srpg] /],
  ['alter-system', /^bcdedit .*[/-](set|delete)|^(wevtutil cl|clear-eventlog|remove-localuser|sc delete) /],
  ['alter-system', /^(set|add)-mppreference .*-(disable|exclusion)|^set-netfirewallprofile .*-enabled \$?false/],
  ['alter-system', /^netsh (adv)?firewall set .* (off|disable) |^net (user|localgroup) .*\/(add|delete) /],
  ['alter-system', /^(reg delete|remove-item|ri|rm|del) (-\S+ )*(hklm|hkcr|hkey_local_machine|hk\w+:?\\software\\? )/],
  ['persist', /^(reg add|(new|set)-itemproperty) .*\\currentversion\\(run|winlogon)/],
  ['persist', /^schtasks .*\/create |^(register-scheduledtask|new-service|sc create) /],
  ['run-download', /^(mshta|regsvr32|rundll32|msiexec|wmic) .*https?:\/\//],
  ['reverse-shell', /^powercat .*-ep? /],
  ['elevate', /^(runas|gsudo) |^start-process .*-verb runas /],
];
