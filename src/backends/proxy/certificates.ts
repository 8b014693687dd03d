import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
// A machine's clock can be set to any date.
const VALIDITY = { notBefore: new Date('2000-01-01'), notAfter: new Date('2049-12-31') };

export interface Identity {
  /** The certificate that the one machine is told to trust, as PEM. */
  authority: string;
  context: SecureContext;
}

/** Lets the proxy answer for these hosts. The authority's key signs once and is never stored. */
export async function identityFor(hosts: string[]): Promise<Identity> {
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [signer, server] = await Promise.all([newKeys(), newKeys()]);
  const common = { ...VALIDITY, signingAlgorithm: ALGORITHM };
  const authority = await X509CertificateGenerator.createSelfSigned({
    ...common,
    name: 'CN=twin registry proxy authority',
    keys: signer,
    extensions: [
      new BasicConstraintsExtension(true, 0, true),
      new KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
      await SubjectKeyIdentifierExtension.create(signer.publicKey),
    ],
  });
  const certificate = await X509CertificateGenerator.create({
    ...common,
    subject: 'CN=twin registry proxy',
    issuer: authority.subject,
    publicKey: server.publicKey,
    signingKey: signer.privateKey,
    extensions: [
      new SubjectAlternativeNameExtension(
        hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      new ExtendedKeyUsageExtension([ExtendedKeyUsage.serverAuth]),
      await AuthorityKeyIdentifierExtension.create(signer.publicKey),
    ],
  });
  const key = KeyObject.from(server.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return {
    authority: `${authority.toString('pem')}\n`,
    context: createSecureContext({ key, cert: certificate.toString('pem') }),
  };
}
