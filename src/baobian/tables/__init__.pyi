from .batch import Batch as Batch, free_name as free_name
from .comments import Comments as Comments, read_comments as read_comments
from .examples import (
    Examples as Examples,
    parse_ratings as parse_ratings,
    select_examples as select_examples,
)
from .formats.workbook import Sheet as Sheet, write_workbook as write_workbook
from .reading import open_table as open_table, read_arff as read_arff
from .seal import refuse_losing_work as refuse_losing_work
from .tag_examples import select_tag_examples as select_tag_examples
from .writing import (
    output_format as output_format,
    refuse_overwriting as refuse_overwriting,
    refuse_replacing_table as refuse_replacing_table,
    write_frame as write_frame,
    write_table as write_table,
)
