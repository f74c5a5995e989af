#include "analyzer/knowledge/rows.h"

namespace lockgap::knowledge {

void addMediaRows(Table& table) {
  const Object deviceLock = arg(0).through("video_devdata").load("video_device.lock");
  const Object file = arg(0).tagged("file");
  slot(table, {"v4l2_ioctl_ops.*"}, underConfigurationLock(deviceLock) + Effects{acquire(file)});
  slot(table, {"v4l2_file_operations.open"}, {releaseOnReturn(file)});
  slot(table, {"v4l2_file_operations.release"}, {acquire(returned())});
  slot(table, {"v4l2_file_operations.*"}, {acquire(file)});

  slot(table, {"vb2_ops.buf_*"},
       underConfigurationLock(arg(0).load("vb2_buffer.vb2_queue").load("vb2_queue.lock")));
  slot(table, {"vb2_ops.*"}, underConfigurationLock(arg(0).load("vb2_queue.lock")));
  slot(table, {"v4l2_ctrl_ops.*"},
       {lock(arg(0).load("v4l2_ctrl.handler").load("v4l2_ctrl_handler.lock"))});
  slot(table, {"video_device.release", "v4l2_device.release"}, {afterAll()});
}

} // namespace lockgap::knowledge
