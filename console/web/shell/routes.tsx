import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import type { ClusterDetail, ClusterName } from '../../api.js';
import { useApi } from '../data/client.js';
import { keyOf } from '../data/paths.js';
import { AddPoolForm } from '../forms/add-pool.js';
import { EditAddonForm, EnableAddonPage } from '../forms/addon.js';
import { CreatePage } from '../forms/create.js';
import { DeleteForm } from '../forms/delete.js';
import { ExplainedForm, SteerForm, type Explained } from '../forms/explained.js';
import { GrantForm, MemberForm, useNamedHolder } from '../forms/roles.js';
import { ScaleForm } from '../forms/scale.js';
import { UpgradeForm } from '../forms/upgrade.js';
import { CatalogPage } from '../pages/catalog.js';
import { ClusterPage } from '../pages/cluster/page.js';
import { FleetPage } from '../pages/fleet/page.js';
import { NotFoundPage } from '../pages/not-found.js';
import { PlatformPage } from '../pages/platform.js';
import { ProposalPage } from '../pages/proposal.js';
import { ProposalsPage } from '../pages/proposals.js';
import { RolloutsPage } from '../pages/rollouts.js';
import { TeamPage, TeamsPage } from '../pages/teams.js';
import { Loaded } from '../ui/states.js';

const CLUSTER = '/clusters/:namespace/:name';

function ClusterRoutes({ namespace, name }: ClusterName): ReactNode {
  const query = useApi('GET /api/clusters/:namespace/:name', { namespace, name });
  const { kind, who } = useNamedHolder();
  function routes(cluster: ClusterDetail): ReactNode {
    const about = { namespace, name };
    const explained = (change: Explained): ReactNode => <ExplainedForm cluster={cluster} change={change} />;
    return (
      <Switch>
        <Route path={`${CLUSTER}/scale`}>{() => <ScaleForm cluster={cluster} />}</Route>
        <Route path={`${CLUSTER}/add-pool`}>{() => <AddPoolForm cluster={cluster} />}</Route>
        <Route path={`${CLUSTER}/upgrade`}>{() => <UpgradeForm cluster={cluster} />}</Route>
        <Route path={`${CLUSTER}/delete`}>{() => <DeleteForm cluster={cluster} />}</Route>
        <Route path={`${CLUSTER}/grant`}>{() => <GrantForm cluster={cluster} />}</Route>
        <Route path={`${CLUSTER}/revoke`}>{() => explained({ action: 'revoke', ...about, kind, who })}</Route>
        <Route path={`${CLUSTER}/pause`}>{() => explained({ action: 'pause', ...about })}</Route>
        <Route path={`${CLUSTER}/resume`}>{() => explained({ action: 'resume', ...about })}</Route>
        <Route path={`${CLUSTER}/pools/:pool/remove`}>
          {({ pool }) => explained({ action: 'remove-pool', ...about, pool })}
        </Route>
        <Route path={`${CLUSTER}/pools/:pool/restart`}>
          {({ pool }) => explained({ action: 'restart', ...about, pool })}
        </Route>
        <Route path={`${CLUSTER}/machines/:machine/replace`}>
          {({ machine }) => explained({ action: 'replace-machine', ...about, machine })}
        </Route>
        <Route path={`${CLUSTER}/history/:commit/revert`}>
          {({ commit }) => explained({ action: 'revert', ...about, commit })}
        </Route>
        <Route path={`${CLUSTER}/addons/:addon/disable`}>
          {({ addon }) => explained({ action: 'disable-addon', ...about, addon })}
        </Route>
        <Route path={`${CLUSTER}/addons/:addon/edit`}>
          {({ addon }) => <EditAddonForm cluster={cluster} addon={addon} />}
        </Route>
        <Route path={`${CLUSTER}/:tab?`}>{({ tab }) => <ClusterPage cluster={cluster} tab={tab} />}</Route>
        <Route component={NotFoundPage} />
      </Switch>
    );
  }
  return (
    <Loaded query={query} what="the cluster">
      {routes}
    </Loaded>
  );
}

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={FleetPage} />
      <Route path="/clusters/new" component={CreatePage} />
      <Route path={`${CLUSTER}/*?`}>{(cluster) => <ClusterRoutes key={keyOf(cluster)} {...cluster} />}</Route>
      <Route path="/proposals" component={ProposalsPage} />
      <Route path="/proposals/*">{({ '*': id }) => <ProposalPage key={id} id={id} />}</Route>
      <Route path="/rollouts" component={RolloutsPage} />
      {(['pause', 'resume', 'abort'] as const).map((verb) => (
        <Route key={verb} path={`/rollouts/:namespace/:name/${verb}`}>
          {({ namespace, name }) => <SteerForm namespace={namespace} name={name} verb={verb} />}
        </Route>
      ))}
      <Route path="/addons" component={CatalogPage} />
      <Route path="/addons/:name">{({ name }) => <EnableAddonPage name={name} />}</Route>
      <Route path="/teams" component={TeamsPage} />
      <Route path="/teams/:name">{({ name }) => <TeamPage name={name} />}</Route>
      {(['add-member', 'change-member', 'remove-member'] as const).map((action) => (
        <Route key={action} path={`/teams/:name/${action}`}>
          {({ name }) => <MemberForm team={name} action={action} />}
        </Route>
      ))}
      <Route path="/platform" component={PlatformPage} />
      <Route component={NotFoundPage} />
    </Switch>
  );
}
