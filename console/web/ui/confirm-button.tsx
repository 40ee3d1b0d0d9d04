import { Button, Group, Modal } from '@mantine/core';
import { useState, type ReactNode } from 'react';

interface ConfirmButtonProps {
  readonly label: string;
  readonly question: string;
  readonly consequence: string;
  readonly isPrimary?: boolean;
  readonly isDangerous?: boolean;
  readonly isBusy: boolean;
  readonly icon?: ReactNode;
  readonly onConfirm: () => void;
}

export function ConfirmButton(props: ConfirmButtonProps): ReactNode {
  const { label, question, consequence, isPrimary, isDangerous, isBusy, icon, onConfirm } = props;
  const [isOpen, setOpen] = useState(false);
  function confirm(): void {
    setOpen(false);
    onConfirm();
  }
  return (
    <>
      <Button
        variant={isPrimary ? 'filled' : 'default'}
        leftSection={icon}
        loading={isBusy}
        onClick={() => setOpen(true)}
      >
        {label}
      </Button>
      <Modal
        opened={isOpen}
        onClose={() => setOpen(false)}
        title={<b>{question}</b>}
        withCloseButton={false}
        lockScroll={false}
        centered
      >
        <p>{consequence}</p>
        <Group justify="end" gap="xs" mt="lg">
          <Button variant="default" data-autofocus onClick={() => setOpen(false)}>
            Cancel
          </Button>
          <Button color={isDangerous ? 'red' : undefined} onClick={confirm}>
            {label}
          </Button>
        </Group>
      </Modal>
    </>
  );
}
