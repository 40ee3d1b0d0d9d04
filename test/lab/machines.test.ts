import { afterAll, beforeAll, describe } from 'vitest';
import { describeLab, startApiServer, type ApiServer } from '../support/lab/index.js';
import { startAws } from '../support/machines/aws.js';
import { startAzure } from '../support/machines/azure.js';
import { driverContract } from '../support/machines/contract.js';
import { newAuthority, type Authority } from '../support/machines/front.js';
import { startGcp } from '../support/machines/gcp.js';
import { startHarvester } from '../support/machines/harvester.js';
import { startNutanix } from '../support/machines/nutanix.js';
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
    driverContract('proxmox', useSite(startProxmox));
  });
  describe('the Nutanix driver', () => {
    driverContract('nutanix', useSite(startNutanix));
  });
  describe('the Azure driver', () => {
    driverContract('azure', useSite(startAzure));
  });
  describe('the GCP driver', () => {
    driverContract('gcp', useSite(startGcp));
  });
  describe('the AWS driver', () => {
    driverContract('aws', useSite(startAws));
  });
  describe('the Harvester driver', () => {
    const site = useSite(async () => startHarvester(authority, await apiServer()));
    afterAll(() => site().kubevirt.stop());
    driverContract('harvester', site);
  });
});
