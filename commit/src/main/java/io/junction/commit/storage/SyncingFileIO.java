package io.junction.commit.storage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** File access for a catalog, which points at a metadata file as soon as it has closed it. */
public record SyncingFileIO(FileIO files, FileSync disk) implements FileIO {
  @Override
  public InputFile newInputFile(String location) {
    return files.newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new SyncedFile(files.newOutputFile(location), disk);
  }

  @Override
  public void deleteFile(String location) {
    files.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return files.properties();
  }

  private record SyncedFile(OutputFile file, FileSync disk) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return syncedOnClose(file.create());
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return syncedOnClose(file.createOrOverwrite());
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return file.toInputFile();
    }

    private PositionOutputStream syncedOnClose(PositionOutputStream out) {
      return new PositionOutputStream() {
        private boolean closed;

        @Override
        public long getPos() throws IOException {
          return out.getPos();
        }

        @Override
        public void write(int value) throws IOException {
          out.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
          if (!closed) {
            closed = true;
            out.close();
            disk.sync(List.of(file.location()));
          }
        }
      };
    }
  }
}
