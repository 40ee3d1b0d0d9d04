#!/usr/bin/env node
import { addonCommands } from './butleradm/addon.js';
import { bootstrapCommands } from './butleradm/bootstrap.js';
import { configCommands } from './butleradm/config.js';
import { consoleCommands } from './butleradm/console.js';
import { idpCommands } from './butleradm/idp.js';
import { Images } from './butleradm/images.js';
import { Init } from './butleradm/init.js';
import { Install } from './butleradm/install.js';
import { networkCommands } from './butleradm/network.js';
import { providerCommands } from './butleradm/provider.js';
import { repoCommands } from './butleradm/repo.js';
import { Rollout } from './butleradm/rollout.js';
import { secretCommands } from './butleradm/secret.js';
import { Sweep } from './butleradm/sweep.js';
import { memberCommands } from './butleradm/team-members.js';
import { teamCommands } from './butleradm/team.js';
import { upgradeCommands } from './butleradm/upgrade.js';
import { userCommands } from './butleradm/user.js';
import { healthCommands } from './butleradm/health.js';
import { main } from './main.js';
import { recoveryCommands } from './butleradm/recovery.js';

// In the order of the help.
await main('butleradm', "Operate Butler's platform", [
  Init,
  ...bootstrapCommands,
  Install,
  Images,
  ...upgradeCommands,
  ...repoCommands,
  ...providerCommands,
  ...addonCommands,
  ...teamCommands,
  ...memberCommands,
  ...userCommands,
  ...idpCommands,
  ...configCommands,
  ...secretCommands,
  ...networkCommands,
  Sweep,
  Rollout,
  ...healthCommands,
  ...recoveryCommands,
  ...consoleCommands,
]);
