package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnMappingTest {
  private static final Schema PEOPLE =
      new Schema(
          optional(1, "id", Types.IntegerType.get()), optional(2, "name", Types.StringType.get()));

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      Nr;Wer;Notiz~1;ana;x            => Nr=id, Wer=name, Notiz=-     =>
      name,id~1,ana                   => name=id,id=name              =>
      ,name,name~1,ana,x              => #1=id,#3=-                   =>
      id,#1,#2~1,x,ana                => #1=-,#2=name                 =>
      id,"Name, full"~1,ana           => "Name, full=name"            =>
      id,"Full~name"~1,ana            => Full name=name               =>
      a|b|c~ana|x|1                   => name,-,id                    => true
      ana;x;1                         => name,-,id                    => false
      {"nr":1,"name":"ana","x":[{}]}  => nr=id,x=-                    =>
      """)
  void columnsAreRenamedNamedOrSkipped(String file, String columns, Boolean header)
      throws IOException {
    assertThat(read(file, columns, header)).containsExactly("1|ana");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      id,name~1,ana          => Name=-          =>        => "Name" is none of the file's columns
      {"id":1,"name":"ana"}  => nmae=-          =>        => "nmae" is none of the file's columns
      id,name~1,ana          => #3=-            =>        => "#3" is none of the file's columns
      id,name~1,ana          => id=-,name=-     =>        => every column is skipped
      id,name~1,ana          => name=id         =>        => the header names "id" twice
      id,name~1,ana          => id=a,id=b       =>        => "id" has two entries
      id,name~1,ana          => id,name=x       =>        => either every entry is like old=new
      id,name~1,ana          => name=           =>        => Write - to skip
      id,name~1,ana          => "id             =>        => quotes go around a whole entry
      id,name,x~1,ana        => x=-             =>        => Line 2: the row ends before the column #3
      1,ana                  => id,name         =>        => header=true or header=false
      a,b,c~1,ana,x          => id,name         => true   => 2 names for the file's 3 columns
      id,name~1,ana          => id,name         => false  => Line 1: the header is repeated
      1,ana~2,bo,x           => id,name         => false  => Line 2: cell 3
      ~                      => id,name         => false  => The file is empty
      1,ana                  =>                 => false  => needs a name for each column
      {"id":1}               => id              =>        => have no order
      """)
  void aMappingThatDoesNotFitIsRefused(
      String file, String columns, Boolean header, String message) {
    assertThatThrownBy(() -> read(file, columns, header)).hasMessageContaining(message);
  }

  @Test
  void optionsThatAreNotGivenLeaveTheHashOfAStoredKeyAsItWas() {
    assertThat(Json.write(FileOptions.NONE)).doesNotContain("delimiter", "header", "columns");
  }

  private static List<String> read(String file, String columns, Boolean header) throws IOException {
    FileOptions options =
        new FileOptions(null, null, null, null, null, null, null, null, null, header, columns);
    return TypedRows.read(file.replace('~', '\n').getBytes(UTF_8), options, PEOPLE);
  }
}
