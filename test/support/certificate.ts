// Node.js can read a certificate but not make one, and a key is not something to keep in a repository.
import { generateKeyPairSync, randomBytes, sign } from 'node:crypto';

const hex = (text) => Buffer.from(text, 'hex');
function der(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length % 256];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}
const sequence = (...parts) => der(0x30, ...parts);
const named = (name) => sequence(der(0x31, sequence(hex('0603550403'), der(0x0c, name))));
const time = (days) =>
  der(0x17, `${new Date(Date.now() + days * 86_400_000).toISOString().replace(/\D/g, '').slice(2, 14)}Z`);

const VERSION_3 = hex('a003020102');
const ECDSA_WITH_SHA256 = hex('300a06082a8648ce3d040302');
const IS_AUTHORITY = hex('300f0603551d130101ff040530030101ff');
const ALTERNATIVE_NAMES = hex('0603551d11');

function issue(name, extension, issuer) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signed = sequence(
    VERSION_3,
    der(0x02, [1], randomBytes(8)),
    ECDSA_WITH_SHA256,
    named(issuer?.name ?? name),
    sequence(time(-1), time(1)),
    named(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(extension)),
  );
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const whole = sequence(signed, ECDSA_WITH_SHA256, der(0x03, [0], sign('sha256', signed, issuer?.key ?? key)));
  const lines = whole.toString('base64').replace(/.{1,64}/g, '$&\n');
  return { name, key, cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n` };
}

/** A new private authority's certificate, and the TLS options of a server that it vouches for as `host` and 127.0.0.1. */
export function certify(host) {
  const authority = issue(`Authority of ${host}`, IS_AUTHORITY);
  const names = sequence(der(0x82, host), der(0x87, [127, 0, 0, 1]));
  const { key, cert } = issue(host, sequence(ALTERNATIVE_NAMES, der(0x04, names)), authority);
  return { authority: authority.cert, tls: { key, cert } };
}
