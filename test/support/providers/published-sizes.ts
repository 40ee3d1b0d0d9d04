// Sizes as the vendors publish them, for the families that Butler knows. Each entry is what stands for the star, then
// the CPUs and the GiB of memory. docs/reference/integrations.md names the sources and their dates.
export const PUBLISHED_SIZES = {
  aws: {
    'c7i.*': 'large=2/4 xlarge=4/8 2xlarge=8/16 4xlarge=16/32 8xlarge=32/64 12xlarge=48/96 16xlarge=64/128',
    'm7i.*': 'large=2/8 xlarge=4/16 2xlarge=8/32 4xlarge=16/64 8xlarge=32/128 12xlarge=48/192 16xlarge=64/256',
    'r7i.*': 'large=2/16 xlarge=4/32 2xlarge=8/64 4xlarge=16/128 8xlarge=32/256 12xlarge=48/384 16xlarge=64/512',
    'c7a.*': 'large=2/4 xlarge=4/8 2xlarge=8/16 4xlarge=16/32 8xlarge=32/64 12xlarge=48/96 16xlarge=64/128',
    'm7a.*': 'large=2/8 xlarge=4/16 2xlarge=8/32 4xlarge=16/64 8xlarge=32/128 12xlarge=48/192 16xlarge=64/256',
    'r7a.*': 'large=2/16 xlarge=4/32 2xlarge=8/64 4xlarge=16/128 8xlarge=32/256 12xlarge=48/384 16xlarge=64/512',
    'c6i.*': 'large=2/4 xlarge=4/8 2xlarge=8/16 4xlarge=16/32 8xlarge=32/64 12xlarge=48/96 16xlarge=64/128',
    'm6i.*': 'large=2/8 xlarge=4/16 2xlarge=8/32 4xlarge=16/64 8xlarge=32/128 12xlarge=48/192 16xlarge=64/256',
    'r6i.*': 'large=2/16 xlarge=4/32 2xlarge=8/64 4xlarge=16/128 8xlarge=32/256 12xlarge=48/384 16xlarge=64/512',
    'c6a.*': 'large=2/4 xlarge=4/8 2xlarge=8/16 4xlarge=16/32 8xlarge=32/64 12xlarge=48/96 16xlarge=64/128',
    'm6a.*': 'large=2/8 xlarge=4/16 2xlarge=8/32 4xlarge=16/64 8xlarge=32/128 12xlarge=48/192 16xlarge=64/256',
    'r6a.*': 'large=2/16 xlarge=4/32 2xlarge=8/64 4xlarge=16/128 8xlarge=32/256 12xlarge=48/384 16xlarge=64/512',
    'm5.*': 'large=2/8 xlarge=4/16 2xlarge=8/32 4xlarge=16/64 8xlarge=32/128 12xlarge=48/192 16xlarge=64/256',
    't3.*': 'medium=2/4 large=2/8 xlarge=4/16 2xlarge=8/32',
  },
  azure: {
    'Standard_D*ls_v5': '2=2/4 4=4/8 8=8/16 16=16/32 32=32/64 48=48/96 64=64/128',
    'Standard_D*s_v5': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128 48=48/192 64=64/256',
    'Standard_E*s_v5': '2=2/16 4=4/32 8=8/64 16=16/128 32=32/256 48=48/384 64=64/512',
    'Standard_F*s_v2': '2=2/4 4=4/8 8=8/16 16=16/32 32=32/64 48=48/96 64=64/128',
    'Standard_D*as_v5': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128 48=48/192 64=64/256',
    'Standard_D*s_v3': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128 48=48/192 64=64/256',
    'Standard_E*as_v5': '2=2/16 4=4/32 8=8/64 16=16/128 32=32/256 48=48/384 64=64/512',
  },
  gcp: {
    'n2-highcpu-*': '2=2/2 4=4/4 8=8/8 16=16/16 32=32/32 48=48/48 64=64/64',
    'n2-standard-*': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128 48=48/192 64=64/256',
    'n2-highmem-*': '2=2/16 4=4/32 8=8/64 16=16/128 32=32/256 48=48/384 64=64/512',
    'n2d-highcpu-*': '2=2/2 4=4/4 8=8/8 16=16/16 32=32/32 48=48/48 64=64/64',
    'n2d-standard-*': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128 48=48/192 64=64/256',
    'n2d-highmem-*': '2=2/16 4=4/32 8=8/64 16=16/128 32=32/256 48=48/384 64=64/512',
    'e2-standard-*': '2=2/8 4=4/16 8=8/32 16=16/64 32=32/128',
  },
};
