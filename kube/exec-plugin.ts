// Runs a kubeconfig's credential plugin, such as `aws eks get-token`, by the ExecCredential protocol.
import { readFile } from 'node:fs/promises';
import { isatty } from 'node:tty';
import { load } from 'js-yaml';
import { z } from 'zod';
import { orElse } from '../lib/errors.js';
import { run } from '../lib/node/programs.js';
import type { Cluster, Exec } from './kubeconfig-schema.js';

export interface Credential {
  readonly token?: string;
  /** PEM. */
  readonly cert?: string;
  readonly key?: string;
  /** In milliseconds. @default when the server refuses it */
  readonly expiresAt?: number;
}

export interface PluginOptions {
  /** Holds only where no person is at a terminal, who may be signing in. */
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

const text = z.string().nullish();
const answerSchema = z.object({
  apiVersion: z.string(),
  status: z.object({
    token: text,
    clientCertificateData: text,
    clientKeyData: text,
    expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
  }),
});

async function clusterInfo(cluster: Cluster): Promise<object> {
  const { extensions, 'certificate-authority': file, ...fields } = cluster;
  const authority = file ? await readFile(file, 'base64') : fields['certificate-authority-data']?.replace(/\s/g, '');
  const config = extensions.find((each) => each?.name === 'client.authentication.k8s.io/exec')?.extension ?? null;
  return { ...fields, 'certificate-authority-data': authority, config };
}

/** Errors never quote the output, which may hold a credential. */
function credentialIn(stdout: string, { command, apiVersion }: Exec): Credential {
  const answer = orElse(() => answerSchema.parse(load(stdout, { json: true })));
  if (!answer) throw new Error(`${command} did not print an ExecCredential with a status`);
  if (answer.apiVersion !== apiVersion) {
    throw new Error(`${command} does not answer in ${apiVersion}: correct exec.apiVersion, or update the plugin`);
  }
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp: expiry } = answer.status;
  if (!cert !== !key || !(token || cert))
    throw new Error(`${command} gave neither a token nor a certificate with its key`);
  const expiresAt = expiry ? Date.parse(expiry) : undefined;
  return { token: token || undefined, cert: cert || undefined, key: key || undefined, expiresAt };
}

export async function runPlugin(exec: Exec, cluster: Cluster, options: PluginOptions): Promise<Credential> {
  const { command, apiVersion, interactiveMode, installHint } = exec;
  const isAttended = isatty(0);
  if (interactiveMode === 'Always' && !isAttended) throw new Error(`${command} needs a terminal on standard input`);
  const interactive = isAttended && interactiveMode !== 'Never';
  const spec = { cluster: exec.provideClusterInfo && (await clusterInfo(cluster)), interactive };
  const { timedOut, code, exitCode, signal, stdout, stderr } = await run(command, exec.args, {
    env: {
      ...process.env,
      ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    },
    // Prompts and device codes go to standard error. A log also gets the reason for a failure in the error itself.
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', isatty(2) ? 'inherit' : ['pipe', 'inherit']],
    timeoutSeconds: isAttended ? undefined : options.timeoutSeconds,
    cancelSignal: options.signal,
    killSignal: 'SIGKILL',
  });
  if (exitCode === 0) return credentialIn(stdout.toString(), exec);
  if (timedOut) throw new Error(`${command} gave no answer in ${options.timeoutSeconds} s`);
  if (code === 'ENOENT') throw new Error(`${command} is not installed${installHint ? `: ${installHint}` : ''}`);
  const said = stderr.trim().split('\n').slice(-3).join(' ');
  throw new Error(`${command} failed with ${signal ?? code ?? `exit code ${exitCode}`}${said ? `: ${said}` : ''}`);
}
