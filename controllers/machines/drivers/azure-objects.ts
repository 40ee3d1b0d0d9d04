import { hash, randomBytes } from 'node:crypto';
import {
  AZURE_SIZES,
  COMMUNITY_IMAGE,
  IMAGE_URN,
  takesPremiumDisks,
  AZURE_USER_DATA,
} from '../../../crds/providers/azure.js';
import { MARK_TAG, type Identity, type Machine } from '../driver.js';
import { invalidRequest } from '../errors.js';
import { instanceTypeOf } from './common.js';

/** Starts the names of a machine's disks, interface and address. A disk made with its machine takes no tags of ours. */
export const partPrefix = ({ name, mark }: Identity): string =>
  `${name.slice(0, 50)}-${hash('sha256', mark).slice(0, 16)}-`;

export const tagsOf = ({ labels, mark }: Machine): Record<string, string> => ({
  ...Object.fromEntries(Object.entries(labels).map(([key, value]) => [key.replace('/', '_'), value])),
  [MARK_TAG]: mark,
});

function imageReferenceOf(image: string): object {
  const [isUrn, publisher, offer, sku, version] = IMAGE_URN.exec(image) ?? [];
  if (isUrn) return { publisher, offer, sku, version };
  return COMMUNITY_IMAGE.test(image) ? { communityGalleryImageId: image } : { id: image };
}

export function machineProperties(machine: Machine, nicID: string, userData: string | undefined): object {
  if (userData && Buffer.byteLength(userData) > AZURE_USER_DATA.bytes) {
    throw invalidRequest(`the user data is over Azure's ${AZURE_USER_DATA.bytes} bytes`, 'shorten the patches');
  }
  const disk = (suffix: string, diskSizeGB: number, storageAccountType = 'StandardSSD_LRS'): object => ({
    name: partPrefix(machine) + suffix,
    diskSizeGB,
    managedDisk: { storageAccountType },
    deleteOption: 'Delete',
  });
  const vmSize = instanceTypeOf(machine, AZURE_SIZES);
  return {
    hardwareProfile: { vmSize },
    storageProfile: {
      imageReference: imageReferenceOf(machine.image),
      osDisk: {
        ...disk('os', machine.diskGB, takesPremiumDisks(vmSize) ? 'Premium_LRS' : undefined),
        createOption: 'FromImage',
      },
      dataDisks: machine.extraDisks.map(({ sizeGB, storageClass }, lun) => ({
        ...disk(`data-${lun}`, sizeGB, storageClass),
        lun,
        createOption: 'Empty',
      })),
    },
    osProfile: {
      computerName: machine.name,
      // Azure insists on an administrator. Talos has no logins, and nobody learns the password.
      adminUsername: 'butler',
      adminPassword: `Aa1-${randomBytes(24).toString('hex')}`,
      customData: userData && Buffer.from(userData).toString('base64'),
      allowExtensionOperations: false,
    },
    networkProfile: { networkInterfaces: [{ id: nicID, properties: { primary: true, deleteOption: 'Delete' } }] },
  };
}
