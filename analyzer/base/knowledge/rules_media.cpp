#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {

void addMediaRules(Table& table) {
  const Object deviceLock = arg(0).through("video_devdata").load("video_device.lock");
  const Object file = arg(0).tagged("file");
  callback(table, {"v4l2_ioctl_ops.*"},
           underConfigurationLock(deviceLock) + Effects{acquire(file)});
  callback(table, {"v4l2_file_operations.open"}, {releaseOnReturn(file)});
  callback(table, {"v4l2_file_operations.release"}, {acquire(returned())});
  callback(table, {"v4l2_file_operations.*"}, {acquire(file)});

  callback(table, {"vb2_ops.buf_*"},
           underConfigurationLock(arg(0).load("vb2_buffer.vb2_queue").load("vb2_queue.lock")));
  callback(table, {"vb2_ops.*"}, underConfigurationLock(arg(0).load("vb2_queue.lock")));
  callback(table, {"v4l2_ctrl_ops.*"},
           {lock(arg(0).load("v4l2_ctrl.handler").load("v4l2_ctrl_handler.lock"))});
  callback(table, {"video_device.release", "v4l2_device.release"}, {afterAll()});
}

} // namespace lockgap::knowledge
