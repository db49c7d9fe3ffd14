import { byKind } from '../words.ts';

export type CallKind = keyof typeof NAMES;

/**
 * Functions of Python, JavaScript, Perl, Ruby and PHP. A name with a dot must match the last two parts of the call's
 * name, and one that starts with a dot is a method of any object. `^` marks a function that stands alone.
 */
const NAMES = {
  'delete-tree': `rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure removedirs rimraf rimrafSync
    rimraf.sync removeSync emptyDir emptyDirSync fse.remove fs.remove`,
  delete: 'os.remove Deno.remove unlink unlinkSync rm rm_f rmSync rmdir rmdirSync File.delete',
  list: 'os.walk listdir scandir iterdir rglob readdir readdirSync',
  chmod: 'chmod chmodSync chmod_R',
  open: '.open ^open ^fopen File.new openSync',
  read: `readFile readFileSync readTextFile readTextFileSync createReadStream read_text read_bytes File.read IO.read
    File.readlines IO.readlines File.binread File.foreach file_get_contents ^readfile ^file Bun.file read_file slurp
    read_csv dotenv_values`,
  write: `writeFile writeFileSync writeTextFile createWriteStream write_text write_bytes File.write IO.write
    file_put_contents Bun.write truncateSync os.truncate`,
  append: 'appendFile appendFileSync',
  copy: 'shutil.copy copy2 copyfile copytree copyFile copyFileSync cpSync fs.cp FileUtils.cp cp_r ^copy',
  move: 'shutil.move os.rename os.replace renameSync fs.rename FileUtils.mv File.rename ^rename',
  shell: `system popen Popen subprocess.run subprocess.call sp.run sp.call ^run ^call check_call check_output getoutput
    getstatusoutput execSync execFile execFileSync spawn spawnSync execa execaSync shell_exec passthru proc_open capture2
    capture3 popen3 execv execvp os.execute`,
  exec: 'exec',
  evaluate: '^eval ^Function runInThisContext runInNewContext instance_eval',
  fetch: `fetch urlopen Request ^axios ^got curl_init HTTPConnection HTTPSConnection get_response page.goto
    ${['requests', 'httpx', 'session', 'client', 'axios', 'got', 'http', 'https', 'HTTP', 'ua']
      .flatMap((client) => ['get', 'post', 'put', 'patch', 'delete', 'request'].map((verb) => `${client}.${verb}`))
      .join(' ')} ^get`,
  'save-url': 'urlretrieve getstore',
  decode:
    'b64decode b85decode b32decode decodebytes unhexlify fromhex atob base64_decode decode_base64 decode64 gzinflate',
  sql: '.execute .executescript .query executeRawUnsafe queryRawUnsafe mysqli_query pg_query',
  drop: 'dropDatabase drop_database drop_collection drop_all flushall flushdb flushAll flushDb',
  'delete-all': 'deleteMany delete_many .drop',
  join: 'path.join path.resolve File.join ^join Path PosixPath',
  home: 'homedir Path.home Dir.home',
  here: 'getcwd cwd Dir.pwd',
  variable: 'getenv environ.get ENV.fetch',
  same: 'expanduser expandvars expand_path abspath realpath resolve ^str ^String ^URI URI.parse ^URL sprintf glob globSync',
};

const kindOf = byKind(NAMES);

export function kindOfCall(name: string): CallKind | undefined {
  const parts = name.split('.');
  const last = parts.at(-1) ?? '';
  return kindOf(parts.slice(-2).join('.')) ?? kindOf(parts.length > 1 ? `.${last}` : `^${last}`) ?? kindOf(last);
}
