import { Command, Option } from 'clipanion';
import * as t from 'typanion';
import { serveInCluster } from '../../console/server/daemon.js';
import { fleetSettings } from '../../crds/fleet-settings.js';
import { UsageMistake } from '../../lib/errors.js';
import { DaemonCommand, type Program } from '../base/controller-command.js';

/** Cookies need TLS, which ends in front of the console. */
function publicUrl(written: string): URL {
  if (/^(https:\/\/[^\s/@?#]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?)\/?$/.test(written) && URL.canParse(written))
    return new URL(written);
  throw new UsageMistake(`--url takes https://HOST, or http://localhost:PORT, not ${JSON.stringify(written)}`);
}

const numberFrom = (least: number): t.StrictValidator<unknown, number> =>
  t.cascade(t.isNumber(), [t.isInInclusiveRange(least, 3600)]);

class Serve extends DaemonCommand {
  static override paths = [Command.Default];
  static override usage = Command.Usage({
    description: 'Serve the console in the management cluster',
    details: 'It reads its key, repository and token from the Secret that `butleradm console setup` makes.',
    examples: [
      ['In a pod behind an ingress', '$0 --listen :8080 --url https://console.example.com --trusted-proxies 1'],
    ],
  });

  override listen = Option.String('--listen', '127.0.0.1:8080', {
    description: 'Where to serve. Default: 127.0.0.1:8080',
  });
  url = Option.String('--url', 'http://localhost:8080', {
    description: 'Where browsers reach it. Default: http://localhost:8080',
  });
  trustedProxies = Option.String('--trusted-proxies', {
    description: 'How many proxies in front of it add to X-Forwarded-For. Default: 0',
    validator: numberFrom(0),
  });
  branch = Option.String('--branch', 'main', { description: "The fleet's base branch. Default: main" });
  fleetPath = Option.String('--path', { description: "The fleet's folder in its repository. Default: the root" });
  pollSeconds = Option.String('--poll-seconds', {
    description: 'How often it reads Git, the forge and its Secrets. Default: 15',
    validator: numberFrom(0.1),
  });

  protected program(): Program {
    const { branch, fleetPath: path = '', trustedProxies = 0, pollSeconds = 15 } = this;
    const own = { url: publicUrl(this.url), trustedProxies, branch, path, pollSeconds, env: this.context.env };
    if (!fleetSettings.shape.baseBranch.safeParse(branch).success)
      throw new UsageMistake('--branch takes a branch name');
    if (!fleetSettings.shape.path.safeParse(path || undefined).success)
      throw new UsageMistake('--path takes a folder such as fleets/prod');
    return ({ client, log, listen }, signal) => serveInCluster(client, { ...own, log, listen }, signal);
  }
}

export const commands = [Serve];
