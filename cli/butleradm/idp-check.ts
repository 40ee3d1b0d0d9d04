import { Command, Option } from 'clipanion';
import { scopesOf } from '../../constructs/identity.js';
import { findResource } from '../../gitops/operations/find.js';
import { readAuthority } from '../../lib/node/private-file.js';
import { checkIssuer, type IssuerUse } from '../../management/sign-in/issuer-check.js';
import { ButlerCommand, formatOption } from '../base/command.js';
import { IntentViewCommand } from '../base/view-command.js';
import { printChecks } from '../print/checks.js';
import type { Printer } from '../print/printer.js';

const category = 'Identity providers';
const details = 'It reads the discovery document and the signing keys, signs nobody in, and exits 1 if a check fails.';

async function report(printer: Printer, use: IssuerUse): Promise<number> {
  const checks = (await checkIssuer(use)).map(({ name, status, ...rest }) => ({
    subject: name,
    state: status,
    ...rest,
  }));
  return printChecks(printer, { issuer: use.issuer }, checks);
}

class IdpTest extends ButlerCommand {
  static override paths = [['idp', 'test']];
  static override usage = Command.Usage({
    category,
    description: 'Check an issuer before adding it',
    details,
    examples: [['With a private CA', '$0 idp test --issuer-url https://id.example.com --ca-file ca.pem']],
  });
  override format = formatOption();
  issuer = Option.String('--issuer-url', { required: true, description: "The issuer's URL" });
  caFile = Option.String('--ca-file', { description: "The private authority that signed the issuer's certificate" });

  protected async run(): Promise<number> {
    const certificateAuthority = await readAuthority(this.context.cwd, this.caFile, '--ca-file');
    return report(this.printer, { issuer: this.issuer, certificateAuthority, scopes: ['openid', 'email'] });
  }
}

class IdpValidate extends IntentViewCommand {
  static override paths = [['idp', 'validate']];
  static override usage = Command.Usage({
    category,
    description: "Check that one of the fleet's identity providers can be used",
    details,
    examples: [['Check staff', '$0 idp validate staff']],
  });
  name = Option.String();

  protected async run(): Promise<number> {
    const provider = findResource((await this.view()).loaded.fleet, 'IdentityProvider', this.name);
    const { issuer, caBundle } = provider.spec.oidc;
    return report(this.printer, { issuer, certificateAuthority: caBundle, scopes: scopesOf(provider) });
  }
}

export const commands = [IdpTest, IdpValidate];
