import { readFileSync } from 'node:fs';
import { labProgram } from './install.js';
import { output } from './processes.js';
import type { Sandbox } from './sandbox.js';

/** Writes a new CA as ca.crt and ca.key, and its certificate for loopback and `names` as tls.crt and tls.key. Gives the CA's PEM. */
export async function issueLoopbackCertificate(
  sandbox: Sandbox,
  { days = 7, names = ['localhost'], address = '127.0.0.1' } = {},
) {
  const issue = (name: string, args: string[]) =>
    output(
      labProgram('openssl'),
      [
        ...['req', '-x509', '-days', String(days), '-subj', `/CN=butler-lab-${name}`],
        ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc'],
        ...['-keyout', `${name}.key`, '-out', `${name}.crt`, ...args],
      ],
      { cwd: sandbox.folder, env: sandbox.env },
    );
  await issue('ca', []);
  await issue('tls', [
    ...['-CA', 'ca.crt', '-CAkey', 'ca.key'],
    ...['-addext', 'basicConstraints=critical,CA:FALSE'],
    ...['-addext', `subjectAltName=IP:${address},${names.map((name) => `DNS:${name}`).join()}`],
  ]);
  return readFileSync(sandbox.path('ca.crt'), 'utf8');
}
