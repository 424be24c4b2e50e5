#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace torchext {

MappedFile::MappedFile(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe waits for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    throw BadInput(std::strerror(errno));
  }
  struct stat status{};
  std::string problem;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    problem = "not a regular file";
  } else if (status.st_size == 0) {
    problem = "the file is empty";
  } else {
    size_ = static_cast<std::size_t>(status.st_size);
    address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address_ == MAP_FAILED && errno == ENOMEM) {
      close(descriptor);
      throw OutOfAddressSpace("cannot map " + path +
                              ": this process has too little address space. Raise `ulimit -v`.");
    }
    if (address_ == MAP_FAILED) {
      problem = std::strerror(errno);
    }
  }
  close(descriptor);
  if (!problem.empty()) {
    throw BadInput(problem);
  }
}

MappedFile::~MappedFile() { munmap(address_, size_); }

}  // namespace torchext
