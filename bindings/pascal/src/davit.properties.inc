  // Part of unit Davit.

  // A device's fixed properties, published so that an object inspector can show them. What does
  // not apply to the device is 0 or ''.
  TDavitDeviceProperties = class(TPersistent)
  private
    FInfo: TDavitDeviceInfo;
    FBackend, FName, FUuid, FPciId: string;
    function GetMaxBlock(AAxis: Integer): Int64;
    function GetMaxGrid(AAxis: Integer): Int64;
    function GetSupportsManaged: Boolean;
  published
    property Backend: string read FBackend;
    property Name: string read FName;
    property Uuid: string read FUuid;
    property PciId: string read FPciId;
    property TotalMemory: Int64 read FInfo.total_bytes;
    property SharedMemoryPerBlock: Int64 read FInfo.shared_bytes_per_block;
    property ConstantMemory: Int64 read FInfo.constant_bytes;
    property MaxPitch: Int64 read FInfo.max_pitch_bytes;
    property TextureAlignment: Int64 read FInfo.texture_alignment;
    property TexturePitchAlignment: Int64 read FInfo.texture_pitch_alignment;
    property Major: Int32 read FInfo.capability_major;
    property Minor: Int32 read FInfo.capability_minor;
    // For the CPU, the cores that the process may use.
    property MultiprocessorCount: Int32 read FInfo.multiprocessors;
    property ClockKHz: Int32 read FInfo.clock_khz;
    property WarpSize: Int32 read FInfo.warp_size;
    property RegistersPerBlock: Int32 read FInfo.registers_per_block;
    property MaxThreadsPerBlock: Int32 read FInfo.max_threads_per_block;
    property MaxBlockX: Int64 index 0 read GetMaxBlock;
    property MaxBlockY: Int64 index 1 read GetMaxBlock;
    property MaxBlockZ: Int64 index 2 read GetMaxBlock;
    property MaxGridX: Int64 index 0 read GetMaxGrid;
    property MaxGridY: Int64 index 1 read GetMaxGrid;
    property MaxGridZ: Int64 index 2 read GetMaxGrid;
    property CopyEngines: Int32 read FInfo.copy_engines;
    property SupportsManaged: Boolean read GetSupportsManaged;
  end;
