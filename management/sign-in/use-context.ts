import { viewFleet } from '../../gitops/inventory.js';
import { findResource } from '../../gitops/operations/find.js';
import { contextAt, readUserConfig, type FleetContext } from '../../gitops/user-config.js';
import { Workspace, type Environment } from '../../gitops/workspace.js';
import { findContext, saveContext } from './contexts.js';
import { readLogin } from './logins.js';

export interface ContextChoice {
  /** A context, or in Go Butler's form a team. */
  readonly name: string;
  readonly team?: string;
  /** Forgets the default team. */
  readonly anyTeam?: boolean;
  readonly server?: string;
}

async function chosen(choice: ContextChoice, environment: Environment): Promise<FleetContext> {
  const { env } = environment;
  const config = readUserConfig(env);
  // Go Butler's form names a team, and with --server where it is.
  const isTeam =
    !!choice.server || (choice.team === undefined && !config.contexts.some(({ name }) => name === choice.name));
  const context =
    (isTeam && !choice.server && contextAt(config, config.repo)) || findContext(env, choice.server ?? choice.name);
  const team = isTeam ? choice.name : choice.team;
  if (team === undefined) return { ...context, team: choice.anyTeam ? undefined : context.team };
  const { fleet } = (await viewFleet(Workspace.find(context.repo, environment), { withForge: false })).loaded;
  if (isTeam && !choice.server && !fleet.resources.get('Team', team)) return findContext(env, choice.name);
  return { ...context, team: findResource(fleet, 'Team', team).metadata.name };
}

/** Makes a context the current one. */
export async function useContext(choice: ContextChoice, environment: Environment): Promise<FleetContext> {
  const context = await chosen(choice, environment);
  await saveContext(environment.env, context, { makeCurrent: true });
  return context;
}

/** Each with who is signed in to it. */
export function listContexts(
  env: NodeJS.ProcessEnv,
): Promise<(FleetContext & { current: boolean; user?: string; server?: string })[]> {
  const { contexts, repo } = readUserConfig(env);
  return Promise.all(
    contexts.map(async (context) => {
      const login = await readLogin(env, context.name);
      return { ...context, current: context.repo === repo, user: login?.user, server: login?.server?.endpoint };
    }),
  );
}
