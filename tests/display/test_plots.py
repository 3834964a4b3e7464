import io

from kbnlp.display import label_points, new_axes


def test_characters_that_no_font_has_give_one_warning_at_most(recwarn):
    ax = new_axes("rank", "长度")
    ax.set_xticks([0, 1], ["हिंदी", "አማርኛ"])
    label_points(ax, ["中国石油", "𒀀𒀁"], [(0.2, 0.2), (0.7, 0.7)])
    ax.figure.savefig(io.BytesIO(), bbox_inches="tight")
    assert len(ax.texts) == 2 and len(recwarn) <= 1


def test_a_tick_gets_the_font_that_it_needs():
    ax = new_axes("", "")
    ax.set_xticks([0, 1], ["A", "𝒜"])
    ax.figure.savefig(io.BytesIO())
    assert [len(label.get_fontfamily()) for label in ax.get_xticklabels()] == [1, 2]
