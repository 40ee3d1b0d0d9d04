import { afterAll, beforeAll, describe } from 'vitest';
import { describeLab, startApiServer, type ApiServer } from '../support/lab/index.js';
import { startAws } from '../support/machines/aws.js';
import { startAzure } from '../support/machines/azure.js';
import { driverContract } from '../support/machines/contract.js';
import { controllerSuite } from '../support/machines/controller.js';
import { newAuthority, type Authority } from '../support/machines/front.js';
import { startGcp } from '../support/machines/gcp.js';
import { startHarvester } from '../support/machines/harvester.js';
import { startNutanix } from '../support/machines/nutanix.js';
import * as particulars from '../support/machines/particulars.js';
import { startProxmox } from '../support/machines/proxmox.js';
import type { Site } from '../support/machines/site.js';

let authority: Authority;
let starting: Promise<ApiServer> | undefined;
/** It serves as Harvester, and as the management cluster. */
const apiServer = () => (starting ??= startApiServer({ crds: ['kubevirt'] }));

function useSite<T extends Site>(start: (authority: Authority) => Promise<T>) {
  let site: T;
  beforeAll(async () => void (site = await start(authority)));
  afterAll(() => site.front.stop());
  return () => site;
}

describeLab('machines', () => {
  beforeAll(async () => void (authority = await newAuthority()));

  describe('the Proxmox driver', () => {
    const site = useSite(startProxmox);
    driverContract('proxmox', site);
    particulars.proxmox(site);
  });
  describe('the Nutanix driver', () => {
    const site = useSite(startNutanix);
    driverContract('nutanix', site);
    particulars.nutanix(site);
  });
  describe('the Azure driver', () => {
    const site = useSite(startAzure);
    driverContract('azure', site);
    particulars.azure(site);
  });
  describe('the GCP driver', () => {
    const site = useSite(startGcp);
    driverContract('gcp', site);
    particulars.gcp(site);
  });
  describe('the AWS driver', () => {
    const site = useSite(startAws);
    driverContract('aws', site);
    particulars.aws(site);
  });
  describe('the Harvester driver', () => {
    const site = useSite(async () => startHarvester(authority, await apiServer()));
    afterAll(() => site().kubevirt.stop());
    driverContract('harvester', site);
    particulars.harvester(site);
  });
  describe('the controller', () => {
    const [proxmox, azure] = [useSite(startProxmox), useSite(startAzure)];
    controllerSuite(async () => ({ server: await apiServer(), proxmox: proxmox(), azure: azure() }));
  });
});
