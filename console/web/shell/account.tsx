import { Menu, UnstyledButton, useMantineColorScheme } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSession } from '../data/session.js';
import { CheckIcon, ChevronsUpDownIcon, InfoIcon, LogOutIcon, MonitorIcon, MoonIcon, SunIcon } from '../ui/icons.js';

const SCHEMES = [
  ['auto', 'Match the system', MonitorIcon],
  ['light', 'Light', SunIcon],
  ['dark', 'Dark', MoonIcon],
] as const;

export function AccountMenu({ onSignOut }: { onSignOut: () => void }): ReactNode {
  const { email, displayName = email, isPlatformAdmin } = useSession().user;
  // Without keepTransitions it adds an inline style sheet.
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  return (
    <Menu width={208} shadow="md" position="top-start">
      <Menu.Target>
        <UnstyledButton className="account-button" aria-label={`Account of ${displayName}`}>
          <span className="initial">{[...displayName][0]}</span>
          <span className="account-name">
            <span>{displayName}</span>
            <span className="faint small">{isPlatformAdmin ? 'Platform admin' : displayName !== email && email}</span>
          </span>
          <ChevronsUpDownIcon className="faint" />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Appearance</Menu.Label>
        {SCHEMES.map(([scheme, label, Mark]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Mark />}
            rightSection={scheme === colorScheme && <CheckIcon role="img" aria-label="chosen" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item component="a" href="/licenses.txt" leftSection={<InfoIcon />}>
          Licences
        </Menu.Item>
        <Menu.Item leftSection={<LogOutIcon />} onClick={onSignOut}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
