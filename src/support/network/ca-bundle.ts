import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';

const CA_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'PIP_CERT',
  'GIT_SSL_CAINFO',
  'CARGO_HTTP_CAINFO',
  'npm_config_cafile',
  'NPM_CONFIG_CAFILE',
];
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const contexts = new Map<string, SecureContext>();

/** Every authority that the host trusts, as PEM. Certificates only: such a file may also hold a key. */
export function caBundle(): string {
  const text = [...caFiles().map(readIfPossible), ...rootCertificates].join('\n').replaceAll('\r', '');
  return `${[...new Set(text.match(CERTIFICATE))].join('\n')}\n`;
}

export function trustedContext(): SecureContext {
  const key = caFiles().join('\0');
  const context = contexts.get(key) ?? createSecureContext({ ca: caBundle() });
  contexts.set(key, context);
  return context;
}

function caFiles(): string[] {
  return [...new Set([...CA_VARIABLES.flatMap((name) => process.env[name] || []), ...SYSTEM_BUNDLES])];
}

function readIfPossible(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
