// SQLite's write-ahead log needs memory that all its users share, which a file on another machine cannot give.
import { existsSync, realpathSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';

/** What `statfs` calls them on Linux. FUSE is left out: it may as well be local. */
const LINUX_TYPES: Readonly<Record<string, readonly number[]>> = {
  NFS: [0x6969],
  SMB: [0x517b, 0xff534d42, 0xfe534d42],
  AFS: [0x5346414f, 0x6b414653],
  Ceph: [0x00c36400],
  Coda: [0x73757245],
  '9P': [0x01021997],
};

/** The kind of network disk that `path` is on, or would be made on. */
export function networkDiskUnder(path: string): string | undefined {
  if (!existsSync(path) && dirname(path) !== path) return networkDiskUnder(dirname(path));
  return networkDiskOf(process.platform, statfsSync(path, { bigint: true }).type, realpathSync.native(path));
}

/** macOS numbers its file systems as they are loaded, so the type says nothing there. */
export function networkDiskOf(platform: string, type: bigint, realPath: string): string | undefined {
  if (platform === 'win32') return /^\\\\(?![?.]\\(?!UNC\\))/i.test(realPath) ? 'SMB' : undefined;
  if (platform !== 'linux') return undefined;
  // The type is signed on 32-bit systems.
  const unsigned = Number(BigInt.asUintN(32, type));
  return Object.entries(LINUX_TYPES).find(([, types]) => types.includes(unsigned))?.[0];
}
