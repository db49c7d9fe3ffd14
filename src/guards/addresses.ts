import ipaddr from 'ipaddr.js';
import { wordSet } from '../shared/words.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Reach = 'metadata' | 'private' | undefined;

const METADATA_NAMES = wordSet(`
  metadata metadata.google.internal metadata.goog metadata.internal instance-data instance-data.ec2.internal
  metadata.tencentyun.com metadata.platformequinix.com metadata.packet.net metadata.azure.internal
  api.metadata.cloud.ibm.com`);
/** Beside the link-local ranges: AWS and Google over IPv6, Alibaba, Oracle and Azure. */
const METADATA_RANGES = [
  'fd00:ec2::/32',
  'fd20:ce::254/128',
  '100.100.100.200/32',
  '192.0.0.192/32',
  '168.63.129.16/32',
].map((range) => ipaddr.parseCIDR(range));
/** `localhost` in its forms, what containers call their host, and public names that resolve to 127.0.0.1. */
const LOOPBACK_NAMES = new RegExp(
  String.raw`(^|\.)(localhost[46]?(\.localdomain[46]?)?|ip6-(localhost|loopback)|(host|gateway)\.(docker|containers|lima)\.internal` +
    String.raw`|(localtest|lvh|vcap)\.me|localho\.st|localhost\.direct|lacolhost\.com|fuf\.me|local\.gd)$`,
);
const LOOPBACK_RANGES = wordSet('loopback unspecified');
const PRIVATE_RANGES = wordSet('private uniqueLocal carrierGradeNat');
const PRIVATE_NAMES = /\.(internal|local|lan|intranet|corp|home\.arpa)$/;
/** IPv6 ranges that carry an IPv4 address, and the byte at which it starts. */
const CARRIERS = Object.entries({
  '::ffff:0:0/96': 12,
  '::ffff:0:0:0/96': 12,
  '::/96': 12,
  '64:ff9b::/32': 12,
  '2002::/16': 2,
}).map(([range, start]) => ({ range: ipaddr.parseCIDR(range), start }));
/** Services that resolve a name to the address spelled out in it. */
const WILDCARD_DNS =
  /\.(nip\.io|sslip\.io|xip\.io|traefik\.me|backname\.io|nip\.direct|1u\.ms|rbndr\.us|localtest\.dev)$/;
const SPELLED_ADDRESS = /(?<![^.-])(?=((?:\d{1,4}[.-]){3}\d{1,4}|[\da-f]{8}|[\da-f]*-[\da-f-]+)[.-])/g;
const MAX_HOST_LENGTH = 255;

/** Judges a host by its spelling alone: nothing is looked up. */
export function reachOf(host: string): Reach {
  if (METADATA_NAMES.has(host) || /^instance-data\.[\w-]+\.compute\.internal$/.test(host)) return 'metadata';
  const addresses = addressesIn(host).map(withoutCarrier);
  const isMetadata = (address: Address): boolean =>
    address.range() === 'linkLocal' || METADATA_RANGES.some((range) => isInRange(address, range));
  if (addresses.some(isMetadata)) return 'metadata';
  const isPrivate = PRIVATE_NAMES.test(host) || addresses.some((address) => PRIVATE_RANGES.has(address.range()));
  return isPrivate ? 'private' : undefined;
}

/** Whether a connection to it would come back to this machine, as one to `0.0.0.0` does too. */
export function isLoopback(host: string): boolean {
  if (host.length > MAX_HOST_LENGTH) return false;
  const addresses = addressesIn(host).map(withoutCarrier);
  return LOOPBACK_NAMES.test(host) || addresses.some((address) => LOOPBACK_RANGES.has(address.range()));
}

function addressesIn(host: string): Address[] {
  if (host.length > MAX_HOST_LENGTH) return [];
  if (!WILDCARD_DNS.test(host)) return /^[\d.]+$|:/.test(host) && ipaddr.isValid(host) ? [ipaddr.parse(host)] : [];
  return [...host.matchAll(SPELLED_ADDRESS)]
    .flatMap(([, text = '']) => [text.replaceAll('-', '.'), text.replaceAll('-', ':'), `0x${text}`])
    .filter((text) => ipaddr.isValid(text))
    .map((text) => ipaddr.parse(text));
}

function withoutCarrier(address: Address): Address {
  const carrier = CARRIERS.find(({ range }) => isInRange(address, range));
  return carrier ? ipaddr.fromByteArray(address.toByteArray().slice(carrier.start, carrier.start + 4)) : address;
}

function isInRange(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}
