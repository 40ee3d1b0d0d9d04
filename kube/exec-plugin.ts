// Runs a kubeconfig's credential plugin, such as `aws eks get-token`, by the ExecCredential protocol.
import { readFile } from 'node:fs/promises';
import { isatty } from 'node:tty';
import { execa } from 'execa';
import { load } from 'js-yaml';
import { z } from 'zod';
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
  let answer: z.output<typeof answerSchema>;
  try {
    answer = answerSchema.parse(load(stdout, { json: true }));
  } catch {
    throw new Error(`${command} did not print an ExecCredential with a status`);
  }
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
  const plugin = execa(command, exec.args, {
    env: {
      ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
    },
    stdin: interactive ? 'inherit' : 'ignore',
    // Prompts and device codes go there. A log also gets the reason for a failure in the error itself.
    stderr: isatty(2) ? 'inherit' : ['pipe', 'inherit'],
    timeout: isAttended ? undefined : options.timeoutSeconds * 1000,
    cancelSignal: options.signal,
    killSignal: 'SIGKILL',
    reject: false,
  });
  // What a killed plugin had started may outlive it, and would keep this process waiting on the pipes.
  void plugin.once('exit', (_, signal) => signal && plugin.stdio.forEach((pipe) => pipe?.destroy()));
  const { failed, timedOut, code, exitCode, signal, stdout, stderr } = await plugin;
  if (!failed) return credentialIn(stdout, exec);
  if (timedOut) throw new Error(`${command} gave no answer in ${options.timeoutSeconds} s`);
  if (code === 'ENOENT') throw new Error(`${command} is not installed${installHint ? `: ${installHint}` : ''}`);
  const said = stderr?.trim().split('\n').slice(-3).join(' ');
  throw new Error(`${command} failed with ${signal ?? code ?? `exit code ${exitCode}`}${said ? `: ${said}` : ''}`);
}
