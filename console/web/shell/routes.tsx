import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import type { ClusterDetail, ClusterName } from '../../api.js';
import { useApi } from '../data/client.js';
import { keyOf } from '../data/paths.js';
import { DisableAddonForm, EnableAddonPage } from '../forms/addon.js';
import { CreatePage } from '../forms/create.js';
import { DeleteForm } from '../forms/delete.js';
import { ScaleForm } from '../forms/scale.js';
import { UpgradeForm } from '../forms/upgrade.js';
import { CatalogPage } from '../pages/catalog.js';
import { ClusterPage } from '../pages/cluster/page.js';
import { FleetPage } from '../pages/fleet/page.js';
import { NotFoundPage } from '../pages/not-found.js';
import { PlatformPage } from '../pages/platform.js';
import { ProposalPage } from '../pages/proposal.js';
import { ProposalsPage } from '../pages/proposals.js';
import { TeamPage, TeamsPage } from '../pages/teams.js';
import { Loaded } from '../ui/states.js';

const CLUSTER = '/clusters/:namespace/:name';

function ClusterRoutes({ namespace, name }: ClusterName): ReactNode {
  const query = useApi('GET /api/clusters/:namespace/:name', { namespace, name });
  const routes = (cluster: ClusterDetail): ReactNode => (
    <Switch>
      <Route path={`${CLUSTER}/scale`}>{() => <ScaleForm cluster={cluster} />}</Route>
      <Route path={`${CLUSTER}/upgrade`}>{() => <UpgradeForm cluster={cluster} />}</Route>
      <Route path={`${CLUSTER}/delete`}>{() => <DeleteForm cluster={cluster} />}</Route>
      <Route path={`${CLUSTER}/addons/:addon/disable`}>
        {({ addon }) => <DisableAddonForm cluster={cluster} addon={addon} />}
      </Route>
      <Route path={`${CLUSTER}/:tab?`}>{({ tab }) => <ClusterPage cluster={cluster} tab={tab} />}</Route>
      <Route component={NotFoundPage} />
    </Switch>
  );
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
      <Route path="/addons" component={CatalogPage} />
      <Route path="/addons/:name">{({ name }) => <EnableAddonPage name={name} />}</Route>
      <Route path="/teams" component={TeamsPage} />
      <Route path="/teams/:name">{({ name }) => <TeamPage name={name} />}</Route>
      <Route path="/platform" component={PlatformPage} />
      <Route component={NotFoundPage} />
    </Switch>
  );
}
