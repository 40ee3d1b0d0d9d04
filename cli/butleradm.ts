#!/usr/bin/env node
import { addonCommands } from './butleradm/addon.js';
import { providerCommands } from './butleradm/provider.js';
import { Init } from './butleradm/init.js';
import { repoCommands } from './butleradm/repo.js';
import { tenancyCommands } from './butleradm/tenancy.js';
import { secretCommands } from './butleradm/secret.js';
import { networkCommands } from './butleradm/network.js';
import { maintenanceCommands } from './butleradm/maintenance.js';
import { bootstrapCommands } from './butleradm/bootstrap.js';
import { Install } from './butleradm/install.js';
import { upgradeCommands } from './butleradm/upgrade.js';
import { consoleCommands } from './butleradm/console.js';
import { healthCommands } from './health/commands.js';
import { recoveryCommands } from './recovery/commands.js';
import { main } from './main.js';

await main('butleradm', "Operate Butler's platform", [
  Init,
  ...bootstrapCommands,
  Install,
  ...upgradeCommands,
  ...repoCommands,
  ...providerCommands,
  ...addonCommands,
  ...tenancyCommands,
  ...secretCommands,
  ...networkCommands,
  ...maintenanceCommands,
  ...healthCommands,
  ...recoveryCommands,
  ...consoleCommands,
]);
