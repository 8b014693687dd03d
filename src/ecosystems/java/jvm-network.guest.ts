// A JVM reads neither proxy nor CA variables. This turns them into files, and prints the options that name those.
// Its argument is the address of a mirror of Maven Central, if there is one.
import { createHash, X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { guestPaths } from '../../support/guest-paths.js';
import { TRUST_STORE, TRUST_STORE_PASSWORD } from './paths.js';

const proxy = process.env.https_proxy ? new URL(process.env.https_proxy) : null;
const authorities = process.env.SSL_CERT_FILE;
const protocols = ['http', 'https'];
const options = [`-Duser.home=${guestPaths.home}`];

if (proxy) {
  options.push(
    ...protocols.flatMap((name) => [
      `-D${name}.proxyHost=${proxy.hostname}`,
      `-D${name}.proxyPort=${proxy.port}`,
    ]),
  );
}
if (authorities) writeFileSync(TRUST_STORE, keyStoreOf(readFileSync(authorities, 'utf8')));
if (existsSync(TRUST_STORE)) {
  options.push(
    `-Djavax.net.ssl.trustStore=${TRUST_STORE}`,
    `-Djavax.net.ssl.trustStorePassword=${TRUST_STORE_PASSWORD}`,
  );
}
mkdirSync(`${guestPaths.home}/.m2`, { recursive: true });
writeFileSync(`${guestPaths.home}/.m2/settings.xml`, mavenSettings(process.argv[2]));
console.log(options.join(' '));

function mavenSettings(mirror: string | undefined): string {
  const element = (name: string, fields: Record<string, string>): string => {
    const children = Object.entries(fields).map(([tag, text]) => `<${tag}><![CDATA[${text}]]></${tag}>`);
    return `<${name}>${children.join('')}</${name}>`;
  };
  const proxies = protocols.map((protocol) =>
    proxy ? element('proxy', { id: protocol, protocol, host: proxy.hostname, port: proxy.port }) : '',
  );
  const mirrors = mirror ? element('mirror', { id: 'central', mirrorOf: 'central', url: mirror }) : '';
  return `<settings><proxies>${proxies.join('')}</proxies><mirrors>${mirrors}</mirrors></settings>\n`;
}

/** The JKS format, which every JDK reads. `keytool` would need one start for each certificate. */
function keyStoreOf(pem: string): Buffer {
  const number = (value: number, bytes: number): Buffer =>
    Buffer.from(value.toString(16).padStart(bytes * 2, '0'), 'hex');
  const sized = (content: Buffer, bytes: number): Buffer[] => [number(content.length, bytes), content];
  const certificates = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const entries = certificates.flatMap((text, index) => [
    number(2, 4),
    ...sized(Buffer.from(`authority-${index}`), 2),
    number(0, 8),
    ...sized(Buffer.from('X.509'), 2),
    ...sized(new X509Certificate(text).raw, 4),
  ]);
  const body = Buffer.concat([
    number(0xfeedfeed, 4),
    number(2, 4),
    number(certificates.length, 4),
    ...entries,
  ]);
  const password = Buffer.from(TRUST_STORE_PASSWORD, 'utf16le').swap16();
  return Buffer.concat([
    body,
    createHash('sha1').update(password).update('Mighty Aphrodite').update(body).digest(),
  ]);
}
