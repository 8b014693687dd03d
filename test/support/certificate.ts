import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { scratch } from './twin.js';

/** A certificate for 127.0.0.1 and mirror.test, with its key in the same file. */
export async function loopbackCertificate() {
  const file = join(scratch(), 'both.pem');
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=DNS:mirror.test,IP:127.0.0.1'];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', '-'];
  await execa('openssl', ['req', '-x509', ...newKey, ...subject], { stdout: { file } });
  const pem = readFileSync(file);
  return { file, tls: { key: pem, cert: pem } };
}
